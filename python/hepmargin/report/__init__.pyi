from .page import Report as Report
from .sources import create as create
from .sources import from_results as from_results
from .sources import from_scores as from_scores
from .tmva import from_tmva as from_tmva
