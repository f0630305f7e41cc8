"""The two Bayesian networks. Each keeps a fixed sample of its posterior, so its answers are deterministic."""

from hepmargin.bfb.classifiers.networks.dropout import DropoutNetwork
from hepmargin.bfb.classifiers.networks.field_network import FieldNetwork

__all__ = ["NETWORKS", "Network"]

type Network = FieldNetwork | DropoutNetwork

NETWORKS: dict[str, type[Network]] = {kind.name: kind for kind in (FieldNetwork, DropoutNetwork)}
