"""The samples that the SVM benchmarks use, from shared/data/events beside the checkout."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
import uproot
from numpy.typing import NDArray

EVENTS = Path(__file__).resolve().parents[2] / "shared" / "data" / "events"
SIX = [
    "DER_mass_MMC",
    "DER_mass_transverse_met_lep",
    "DER_deltar_tau_lep",
    "DER_pt_ratio_lep_tau",
    "DER_met_phi_centrality",
    "PRI_met",
]

type Floats = NDArray[np.float64]


@functools.cache
def raw(name: str) -> tuple[Floats, Floats, Floats]:
    """Variables, labels ±1 and weights. "htt<n>" is H→ττ with n variables, and "mass" a regression on six of them."""
    if name == "magic":
        table = pd.read_csv(EVENTS / "magic04.data", header=None)
        return table.iloc[:, :10].to_numpy(), np.where(table[10] == "g", 1.0, -1.0), np.ones(len(table))
    if name == "uci":
        with uproot.open(EVENTS / "uci_higgs.root") as file:
            parts = [file[tree].arrays(library="pd").drop(columns="Type") for tree in ("sig_tree", "bkg_tree")]
        labels = np.repeat([1.0, -1.0], [len(part) for part in parts])
        return pd.concat(parts).to_numpy(float), labels, np.ones(len(labels))
    table = pd.read_csv(EVENTS / "higgsml.csv")
    weights = table.NormWeight.to_numpy()
    if name == "mass":
        target = np.log(table.DER_mass_vis.to_numpy())
        return table[[*SIX[1:], "PRI_tau_pt"]].to_numpy(), (target - target.mean()) / target.std(), weights
    variables = SIX + [column for column in table.columns[1:31] if column not in SIX]
    return (
        table[variables[: int(name.removeprefix("htt"))]].to_numpy(),
        np.where(table.Label == "s", 1.0, -1.0),
        weights,
    )


def standardised(name: str, size: int, part: slice = slice(None), seed: int = 0) -> tuple[Floats, Floats]:
    """`size` events from a part of the shuffled sample. If it has too few, they are drawn with replacement and smeared
    by 0.15 standard deviations, which serves for timing but not for physics."""
    events, labels, _ = raw(name)
    rows = np.random.default_rng(0).permutation(len(labels))[part]
    events = (events - events.mean(axis=0)) / events.std(axis=0)
    if size <= len(rows):
        return events[rows[:size]], labels[rows[:size]]
    random = np.random.default_rng(seed)
    rows = random.choice(rows, size)
    return events[rows] + random.normal(0, 0.15, (size, events.shape[1])), labels[rows]
