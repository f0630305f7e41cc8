"""Tables in files: ROOT trees and RNTuples, Parquet and text. Every command reads and writes through this package."""

from typing import TYPE_CHECKING

from hepmargin.lazy import on_first_use

if TYPE_CHECKING:
    from hepmargin.io.extension import Written
    from hepmargin.io.inputs import Files
    from hepmargin.io.outputs import Output
    from hepmargin.io.tables import iterate, read, write
else:
    __getattr__ = on_first_use(
        __name__,
        {"extension": ["Written"], "inputs": ["Files"], "outputs": ["Output"], "tables": ["iterate", "read", "write"]},
    )

__all__ = ["Files", "Output", "Written", "iterate", "read", "write"]
