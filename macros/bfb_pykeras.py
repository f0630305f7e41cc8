"""Trains a 2HDM classifier, evaluates it in a TMVA Factory and applies it in a Reader, both through PyKeras.

./run python macros/bfb_pykeras.py [FOLDER [BACKEND [ROUNDS]]]
"""

import os
import sys
from array import array

import numpy as np
import ROOT

import hepmargin
from hepmargin import bfb

defaults = ["bfb-example", "jax", "4"]
folder, backend, rounds = sys.argv[1:] + defaults[len(sys.argv) - 1 :]
os.makedirs(folder, exist_ok=True)
os.chdir(folder)
hepmargin.load_plugin(keras_backend=backend)

potential = bfb.potential("2hdm")
classifier = bfb.train(potential, rounds=int(rounds), steps=1500)
classifier.save("2hdm")
weight_file = classifier.export_pykeras("2hdm", backend)

# A scan as a tree, with the oracle's labels.
scan = np.random.default_rng(1).uniform([0, 0] + [-1] * 8, [6, 6, 4] + [1] * 7, size=(4000, 10)).astype(np.float32)
columns = dict(zip(potential.couplings, scan.T.copy(), strict=True))
ROOT.RDF.FromNumpy(columns | {"bounded": bfb.Oracle(potential).label(scan).bounded.astype(np.int32)}).Snapshot(
    "scan", "scan.root"
)
source = ROOT.TFile.Open("scan.root")
tree = source["scan"]

with ROOT.TFile.Open("tmva.root", "RECREATE") as output:
    factory = ROOT.TMVA.Factory("bfb", output, "Silent:AnalysisType=Classification")
    loader = ROOT.TMVA.DataLoader("dataset")
    for name in potential.couplings:
        loader.AddVariable(name, "F")
    loader.SetInputTrees(tree, ROOT.TCut("bounded"), ROOT.TCut("!bounded"))
    loader.PrepareTrainingAndTestTree(ROOT.TCut(""), "nTrain_Signal=100:nTrain_Background=100")
    factory.BookMethod(loader, "PyKeras", "PyKeras", "Model=2hdm")
    factory.TrainAllMethods()  # leaves the model as it is
    factory.TestAllMethods()
    factory.EvaluateAllMethods()
    print(f"Factory AUC: {factory.GetROCIntegral(loader, 'PyKeras'):.5f}")

reader = ROOT.TMVA.Reader("Silent")
values = {name: array("f", [0.0]) for name in potential.couplings}
for name, value in values.items():
    reader.AddVariable(name, value)
    tree.SetBranchAddress(name, value)
reader.BookMVA("PyKeras", weight_file)
labels = []
for event in range(100):
    tree.GetEntry(event)
    labels.append(reader.EvaluateMVA("PyKeras") > 0.5)
print(f"Reader gives Python's label: {np.sum(classifier.label(scan[:100]) == labels)} of 100")
