from .in_memory import iterate as iterate
from .in_memory import read as read
from .in_memory import write as write
from .inputs import Files as Files
from .outputs import Output as Output
from .written import Written as Written
