"""One self-contained HTML page on how well a model works and whether it generalises, with its figures as JSON."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
