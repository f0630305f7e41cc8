from . import bfb as bfb
from . import cluster as cluster
from . import errors as errors
from . import io as io
from . import plots as plots
from . import report as report
from . import stats as stats
from . import svm as svm
from . import validation as validation
from .tmva.plugin import load_plugin as load_plugin

__version__: str
