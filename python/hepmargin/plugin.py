"""Makes hepmargin's TMVA methods known to PyROOT."""

from hepmargin.errors import MissingDependencyError
from hepmargin.reader_errors import reveal_reader_errors


def load_plugin() -> None:
    """Register hepmargin's methods with TMVA's Factory and Reader. Call it before importing TensorFlow."""
    try:
        import ROOT
    except ImportError as error:
        raise MissingDependencyError("The TMVA plugin needs ROOT. Install conda-forge's root_base.") from error
    if ROOT.gSystem.Load("libHepMargin") < 0:
        raise MissingDependencyError("libHepMargin is not on ROOT's library path. Start the program with ./run.")
    ROOT.HepMargin.Plugin.Load()
    reveal_reader_errors()
