"""Trains KernelSVM beside TMVA's BDT on H→ττ events, and applies it in a Reader loop.

    ./run python macros/svm_htautau.py higgsml.csv

The input is a table from the ATLAS Higgs Boson Machine Learning Challenge 2014 (CERN Open Data record 328,
doi:10.7483/OPENDATA.ATLAS.ZBP2.M5T8), with a column NormWeight. Without an argument, the script looks for it in
shared/data/events beside the checkout.
"""

import sys
from array import array
from pathlib import Path

import ROOT

import hepmargin

VARIABLES = [
    "DER_mass_MMC",
    "DER_mass_transverse_met_lep",
    "DER_deltar_tau_lep",
    "DER_pt_ratio_lep_tau",
    "DER_met_phi_centrality",
    "PRI_met",
]


def train(tree: ROOT.TTree) -> None:
    with ROOT.TFile.Open("htautau-tmva.root", "RECREATE") as output:
        loader = ROOT.TMVA.DataLoader("htautau")
        for variable in VARIABLES:
            loader.AddVariable(variable, "F")
        loader.SetInputTrees(tree, ROOT.TCut("isSignal"), ROOT.TCut("!isSignal"))
        loader.SetWeightExpression("NormWeight")
        loader.PrepareTrainingAndTestTree("", "SplitMode=Random")

        factory = ROOT.TMVA.Factory("job", output, "!DrawProgressBar:AnalysisType=Classification")
        factory.BookMethod(loader, "KernelSVM", "svm", "")
        factory.BookMethod(loader, "BDT", "bdt", "")
        factory.TrainAllMethods()
        factory.TestAllMethods()
        factory.EvaluateAllMethods()
        for title in ("svm", "bdt"):
            print(f"AUC of {title}: {factory.GetROCIntegral(loader, title):.6g}")


def apply(tree: ROOT.TTree) -> None:
    reader = ROOT.TMVA.Reader("Silent")
    values = {variable: array("f", [0]) for variable in VARIABLES}
    for variable, value in values.items():
        reader.AddVariable(variable, value)
    reader.BookMVA("svm", "htautau/weights/job_svm.weights.xml")
    selected = 0
    for event in tree:
        for variable, value in values.items():
            value[0] = getattr(event, variable)
        selected += reader.EvaluateMVA("svm") > 0.8
    print(f"Events above 0.8: {selected}")


if __name__ == "__main__":
    hepmargin.load_plugin()
    table = sys.argv[1] if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared/data/events/higgsml.csv"
    ROOT.RDF.FromCSV(str(table)).Define("isSignal", 'Label == "s"').Snapshot("events", "htautau.root")
    with ROOT.TFile.Open("htautau.root") as events:
        train(events["events"])
        apply(events["events"])
