"""Figures of results. They need no display, and leave Matplotlib's global state alone."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["bfb"])
