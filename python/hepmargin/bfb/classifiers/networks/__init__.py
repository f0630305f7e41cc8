"""The two Bayesian networks. Each keeps a fixed sample of its posterior, so its answers are deterministic."""

from hepmargin.bfb.classifiers.networks.dropout_network import DropoutNetwork
from hepmargin.bfb.classifiers.networks.field_network import FieldNetwork

__all__ = ["NETWORKS", "Network"]

type Network = FieldNetwork | DropoutNetwork

NETWORKS: dict[str, type[Network]] = {FieldNetwork.name: FieldNetwork, DropoutNetwork.name: DropoutNetwork}
