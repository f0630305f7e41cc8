"""Tables in files: ROOT trees and RNTuples, Parquet and text. Every command reads and writes through this package."""

from hepmargin.io.extension import Written
from hepmargin.io.inputs import Files
from hepmargin.io.outputs import Output
from hepmargin.io.tables import iterate, read, write

__all__ = ["Files", "Output", "Written", "iterate", "read", "write"]
