"""`hepmargin info`."""

import json
import platform
from dataclasses import asdict

from hepmargin import __version__
from hepmargin.cli.options import AsJson


def info(as_json: AsJson = False) -> None:
    """Show which parts are installed, and what the others need.

    Example: hepmargin info --json
    """
    from hepmargin.installation import find_parts

    parts = find_parts()
    if as_json:
        described = {name: asdict(part) for name, part in parts.items()}
        print(json.dumps({"version": __version__, "python": platform.python_version(), "parts": described}))
        return
    print(f"hepmargin {__version__} on Python {platform.python_version()}")
    for part in parts.values():
        print(f"{part.title:<20}{'yes' if part.available else 'no':<5}{part.detail}")
