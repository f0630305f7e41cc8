"""One self-contained HTML page on how well a model works and whether it generalises, with its figures as JSON."""

from typing import TYPE_CHECKING

from hepmargin.lazy import on_first_use

if TYPE_CHECKING:
    from hepmargin.report.page import Report
    from hepmargin.report.sources import create, from_results, from_scores
    from hepmargin.report.tmva import from_tmva
else:
    __getattr__ = on_first_use(
        __name__, {"page": ["Report"], "sources": ["create", "from_results", "from_scores"], "tmva": ["from_tmva"]}
    )

__all__ = ["Report", "create", "from_results", "from_scores", "from_tmva"]
