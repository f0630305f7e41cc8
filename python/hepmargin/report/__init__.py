"""One self-contained HTML page on how well a model works and whether it generalises, with its figures as JSON."""

from hepmargin.report.page import Report
from hepmargin.report.sources import create, from_results, from_scores
from hepmargin.report.tmva import from_tmva

__all__ = ["Report", "create", "from_results", "from_scores", "from_tmva"]
