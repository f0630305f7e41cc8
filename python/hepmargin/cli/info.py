"""`hepmargin info`."""

import platform

from hepmargin import __version__
from hepmargin.cli.options import AsJson
from hepmargin.cli.results import show


def info(as_json: AsJson = False) -> None:
    """Show which parts are installed, and what the others need.

    Example: hepmargin info --json
    """
    from hepmargin.workflows.installation import find_parts

    parts = find_parts()
    python = platform.python_version()
    lines = [f"{part.title:<20}{'yes' if part.available else 'no':<5}{part.detail}" for part in parts.values()]
    text = "\n".join([f"hepmargin {__version__} on Python {python}", *lines])
    show({"version": __version__, "python": python, "parts": parts}, as_json, text)
