from .estimators import create as create
from .estimators import from_results as from_results
from .estimators import from_scores as from_scores
from .tmva import from_tmva as from_tmva
from .validation_page import Report as Report
