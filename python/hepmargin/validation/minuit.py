"""iminuit as the minimiser of the core's search. Macros pass ROOT's Minuit2 in its place."""

import numpy as np
from iminuit import Minuit

from hepmargin._core import tuning as core


def migrad(job: core.Minimisation) -> None:
    """The search sees every call of the function, so nothing is returned."""
    minuit = Minuit(lambda point: job(point.tolist()), np.zeros(job.variables))
    minuit.errordef = 1
    minuit.errors = 1
    minuit.strategy = 0
    minuit.precision = job.precision
    minuit.tol = job.tolerance
    minuit.migrad(job.max_calls, iterate=1)
