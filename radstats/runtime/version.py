"""The installed version of radstats."""

from functools import cache

DISTRIBUTION = "radiomics-stats"


@cache
def version() -> str:
    # Importing this takes longer than all the rest of ``import radstats``.
    from importlib import metadata

    return metadata.version(DISTRIBUTION)
