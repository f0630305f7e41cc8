"""Samples of events. The real ones are in `shared/data` beside the checkout. A test that needs one skips without."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import uproot

CHECKOUT = Path(__file__).resolve().parents[1]


def shared_file(name):
    path = CHECKOUT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the sample {name} is not in ../shared/data")
    return path


PAPER_VARIABLES = [
    "DER_mass_MMC",
    "DER_mass_transverse_met_lep",
    "DER_deltar_tau_lep",
    "DER_pt_ratio_lep_tau",
    "DER_met_phi_centrality",
    "PRI_met",
]


def higgs_to_taus():
    """The paper's six variables as they are in the file, whether each event is signal, and its weight."""
    table = pd.read_csv(shared_file("events/higgsml.csv"))
    return table[PAPER_VARIABLES].to_numpy(), (table["Label"] == "s").to_numpy(int), table["NormWeight"].to_numpy()


def magic():
    table = pd.read_csv(shared_file("events/magic04.data"), header=None)
    return table.iloc[:, :10].to_numpy(), (table[10] == "g").to_numpy(int), np.ones(len(table))


def uci_higgs():
    with uproot.open(shared_file("events/uci_higgs.root")) as file:
        parts = [file[tree].arrays(library="pd").drop(columns="Type") for tree in ("sig_tree", "bkg_tree")]
    labels = np.repeat([1, 0], [len(part) for part in parts])
    return pd.concat(parts).to_numpy(float), labels, np.ones(len(labels))


def resonance(size=2000, seed=0):
    """Like a real ntuple, but made here: a peak on a falling mass, long tails, correlations, counts and a −999."""
    random = np.random.default_rng(seed)
    labels = (random.random(size) < 0.35).astype(int)
    mass = np.where(labels, random.normal(125, 18, size), 60 + random.exponential(55, size))
    pt = 0.3 * mass * random.lognormal(0.25 * labels, 0.6)
    eta = random.normal(0, np.where(labels, 1.0, 1.5))
    jets = random.poisson(0.8 + 0.5 * labels)
    jet_pt = np.where(jets > 0, 30 + pt * random.exponential(1, size), -999)
    phi = random.uniform(-np.pi, np.pi, size)
    return np.column_stack([mass, pt, eta, jets, jet_pt, phi]), labels, np.ones(size)


def two_clouds(size=600, variables=4, seed=0, signal_share=0.5):
    """Unit Gaussians whose means are 2 apart in the first two variables, in numbers that a tree holds exactly.

    The best possible classifier has log-odds √2 (x0 + x1) for equal priors, and an AUC of Φ(√2) = 0.921.
    """
    random = np.random.default_rng(seed)
    labels = (random.permutation(size) < signal_share * size).astype(int)
    events = random.normal(size=(size, variables))
    events[:, :2] += (2 * labels[:, None] - 1) / np.sqrt(2)
    return events.astype(np.float32).astype(float), labels


def mislabelled_without_weight(size=900):
    """Two clouds in which two thirds of the labels are swapped, and weigh nearly nothing. Unweighted, a fit fails."""
    events, labels = two_clouds(size)
    is_swapped = np.arange(size) % 3 > 0
    return events, np.where(is_swapped, 1 - labels, labels), np.where(is_swapped, 1e-4, 1.0)
