"""What is given twice holds twice, or is refused."""

import os

import numpy as np
import pandas as pd
import pytest

TRAIN = "svm train events.csv --label Label --signal s --out model"


def test_every_cut_holds(hepmargin, events, model):
    hepmargin("svm apply svm.weights.xml events.csv --out o.csv --cut mass>0||eta>0 --cut pt<1")
    passed = ((events["mass"] > 0) | (events["eta"] > 0)) & (events["pt"] < 1)
    assert pd.read_csv("o.csv")["EventNumber"].tolist() == events["EventNumber"][passed].tolist()


def test_every_signal_label_holds(hepmargin, events):
    events["Label"] = np.where(events["Label"] == "s", np.resize(["ggH", "VBF"], 800), "ttbar")
    events.to_csv("events.csv", index=False)
    found = hepmargin("svm train events.csv --label Label --signal ggH --signal vbf --out model --json").json
    assert (found["signal_events"], found["background_events"]) == (400, 400)
    run = hepmargin("svm train events.csv --label Label --signal ggH --signal VH --out model")
    assert "No event has Label = VH" in run.err


@pytest.mark.parametrize(
    ("words", "option"),
    [
        (f"{TRAIN} --weight w --weight 2", "--weight"),
        (f"{TRAIN} --variables mass --variables=pt", "--variables"),
        (f"{TRAIN} -C 1 --cost 2", "--cost"),
        ("bfb label 2hdm scan.csv --out a.csv --out b.csv", "--out"),
    ],
)
def test_an_option_with_one_value_is_given_once(hepmargin, words, option):
    run = hepmargin(words)
    assert (run.code, run.err) == (2, f"hepmargin: {option} is given 2 times. Give it once.\n")


@pytest.mark.parametrize("background", ["events.csv", "./events.csv", "link.csv", "*.csv"])
def test_one_file_cannot_be_both_classes(hepmargin, events, background):
    os.link("events.csv", "link.csv")
    run = hepmargin(f"svm train --signal-input events.csv --background-input {background} --out model")
    assert run.code == 2
    assert "is given as both signal and background" in run.err
