"""Let one fit reuse the memory that the last one freed."""

# Just under the most that glibc adapts to.
_BLOCK_BYTES = 30 * 2**20


def keep_freed_memory() -> None:
    """Free one large block, which is never touched.

    glibc returns free memory to the system beyond twice the largest block that it has seen freed.
    With arrays of a megabyte or two, taking it back again costs a tenth of each refit.
    """
    bytes(_BLOCK_BYTES)
