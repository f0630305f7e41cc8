from ._workflows import Trained as Trained
from ._workflows import apply_files as apply_files
from ._workflows import train_files as train_files
from .classification import SVC as SVC
from .loading import convert as convert
from .loading import load as load
from .regression import SVR as SVR
