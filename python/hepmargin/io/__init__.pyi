from .inputs import Files as Files
from .outputs import Output as Output
from .tables import iterate as iterate
from .tables import read as read
from .tables import write as write
from .written import Written as Written
