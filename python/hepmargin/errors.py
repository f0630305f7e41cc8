"""The errors that hepmargin raises. A message names the thing, the value and the way out."""


class HepMarginError(Exception):
    """Base of every error."""


class InputError(HepMarginError, ValueError):
    """An option or an input that cannot be used."""


class OutputError(InputError):
    """A file that cannot be written: the disk is full, or the folder is not the user's."""


class ClusterError(HepMarginError):
    """A Dask cluster that cannot be reached, or that cannot do the work."""


class ModelFileError(HepMarginError, ValueError):
    """A model file that is missing, damaged, or written by a later version."""


class MissingDependencyError(HepMarginError, ImportError):
    """A part of the product needs something that is not installed."""


class PotentialWarning(UserWarning):
    """A potential can be used, but is probably not what its author meant, or a part of it was set aside."""


class InputWarning(UserWarning):
    """A file can be used, but a part of it was set aside or changed."""
