"""R-style inference for radiomics."""

import lazy_loader

# The public names stand in __init__.pyi; each is imported on first use, to keep start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
