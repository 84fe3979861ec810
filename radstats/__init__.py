"""R-style inference for radiomics."""

import lazy_loader as _lazy_loader

from radstats.runtime.memory import keep_freed_memory as _keep_freed_memory
from radstats.runtime.numba_cache import ensure_numba_cache as _ensure_numba_cache
from radstats.runtime.version import version as _version
from radstats.tables.formats.console import keep_printable as _keep_printable

# The public names stand in __init__.pyi; each is imported on first use, to keep start-up quick.
_public, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    return _version() if name == "__version__" else _public(name)


_keep_printable()
_ensure_numba_cache()
_keep_freed_memory()
