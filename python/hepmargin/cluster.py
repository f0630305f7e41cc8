"""The setting for work on a Dask cluster, to pass as `client=`. See docs/clusters.md."""

from hepmargin.runtime.cluster import Scheduler

__all__ = ["Scheduler"]
