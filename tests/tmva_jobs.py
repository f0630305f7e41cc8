"""Runs TMVA's Factory and Reader on NumPy arrays."""

import itertools
import shutil
import subprocess
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ROOT
import uproot

import hepmargin

hepmargin.load_plugin()
ROOT.gROOT.SetBatch(True)
_numbers = itertools.count()


def names_for(events):
    return [f"x{k}" for k in range(events.shape[1])]


def example_trees(name):
    """The trees in one of the sample files that ROOT ships, each as a dict of arrays."""
    with uproot.open(Path(str(ROOT.gROOT.GetTutorialDir())) / "machine_learning" / "data" / name) as file:
        return {tree: file[tree].arrays(library="np") for tree in file.keys(cycle=False)}


@dataclass
class Job:
    """A finished Factory job."""

    folder: Path

    def weights(self, title="svm"):
        return self.folder / "weights" / f"job_{title}.weights.xml"

    def standalone(self, title="svm"):
        return self.folder / "weights" / f"job_{title}.class.C"

    def tested(self):
        with uproot.open(self.folder.with_suffix(".root")) as file:
            return file[f"{self.folder.name}/TestTree"].arrays(library="np")


def write_tree(path, columns):
    with uproot.recreate(path) as file:
        file.mktree("events", {name: np.dtype((np.float32, column.shape[1:])) for name, column in columns.items()})
        file["events"].extend(columns)


def run_factory(
    options, events, labels=None, weights=None, *, test=None, targets=None, classes=None, loader_options="", **settings
):
    """Train in the working directory. `options` books KernelSVM as "svm", or maps titles to (method, options).

    Label 1 is the signal, unless `classes` maps names to labels in the order of adding. With `test`, a tuple like
    (events, labels, weights), the methods are also tested and evaluated. `declare(loader)` replaces the variables.
    """
    name = f"data{next(_numbers)}"
    classes = {"Regression": 0} if targets is not None else classes or {"Signal": 1, "Background": 0}
    analysis = "Regression" if targets is not None else "Multiclass" if len(classes) > 2 else "Classification"
    loader = ROOT.TMVA.DataLoader(name)
    if "declare" in settings:
        settings["declare"](loader)
    else:
        for variable in names_for(events):
            loader.AddVariable(variable, "F")
    for k in range(0 if targets is None else targets.shape[1]):
        loader.AddTarget(f"y{k}")

    files = []
    training = (events, labels if targets is None else targets, weights)
    for part, (x, y, w) in {"Training": training, "Test": test or training}.items():
        columns = dict(zip(names_for(x), x.T, strict=True)) | {"x": x, "w": np.ones(len(x)) if w is None else w}
        if targets is not None:
            columns |= {f"y{k}": column for k, column in enumerate(y.T)}
        for title, label in classes.items():
            chosen = y == label if targets is None else slice(None)
            path = f"{name}-{part}-{label}.root"
            write_tree(path, {key: column[chosen].astype(np.float32) for key, column in columns.items()})
            files.append(ROOT.TFile.Open(path))
            loader.AddTree(files[-1]["events"], title, 1.0, ROOT.TCut(""), part)
    for title in classes:
        loader.SetWeightExpression("w", title)
    loader.PrepareTrainingAndTestTree(ROOT.TCut(""), f"SplitMode=Block:!V:{loader_options}")

    with ROOT.TFile.Open(f"{name}.root", "RECREATE") as output:
        talk = "!Silent" if settings.get("log") else "Silent"
        factory = ROOT.TMVA.Factory("job", output, f"{talk}:!Color:!DrawProgressBar:AnalysisType={analysis}")
        methods = options if isinstance(options, dict) else {"svm": ("KernelSVM", options)}
        for title, (method, text) in methods.items():
            booked = factory.BookMethod(loader, method, title, text)
            settings.get("after_booking", lambda method: None)(booked)
        factory.TrainAllMethods()
        if test:
            factory.TestAllMethods()
            factory.EvaluateAllMethods()
    return Job(Path.cwd() / name)


def read(weights, events, variables=None, spectators=(), output="EvaluateMVA", ids=None, prepare=None):
    """What a Reader's event loop gives. `output` may also be EvaluateRegression or EvaluateMulticlass.

    `prepare(reader, tag)` is called before the loop.
    """
    reader = ROOT.TMVA.Reader("Silent")
    slots = [array("f", [0]) for _ in range(events.shape[1])]
    variables = variables or names_for(events)
    for name, slot in zip(variables, slots, strict=False):
        reader.AddVariable(name, slot)
    for name, slot in zip(spectators, slots[len(variables) :], strict=False):
        reader.AddSpectator(name, slot)
    reader.BookMVA("method", str(weights))
    if prepare:
        prepare(reader, "method")
    if ids is not None:
        current_id = ids[:1].copy()
        ROOT.HepMargin.CrossValidation.BindEventId(reader, "method", current_id)
    responses = []
    for number, event in enumerate(events):
        if ids is not None:
            current_id[0] = ids[number]
        for slot, value in zip(slots, event, strict=True):
            slot[0] = value
        response = getattr(reader, output)("method")
        responses.append(response if output == "EvaluateMVA" else list(response))
    return np.array(responses)


def run_standalone(
    path,
    events,
    variables,
    call="GetMvaValue(event)",
    name="Readsvm",
    flags=("-Wall", "-Werror"),
    ids=None,
    prepare="IsStatusClean()",
):
    """Compile the class with nothing but the standard library, and apply it. `call` may use `event` and its `id`."""
    shutil.copy(path, "model.h")
    names = ", ".join(f'R"--({variable})--"' for variable in variables)
    source = f"""#include "model.h"
    #include <cstdio>
    void Print(double x) {{ std::printf("%.17g ", x); }}
    void Print(const std::vector<double> &xs) {{ for (double x : xs) Print(x); }}
    int main() {{
       std::vector<std::string> names = {{{names}}};
       {name} reader(names);
       std::vector<double> event(names.size());
       reader.{prepare};
       unsigned long long id;
       while (std::fread(event.data(), sizeof(double), event.size(), stdin) && std::fread(&id, sizeof id, 1, stdin)) {{
          Print(reader.{call});
          std::puts("");
       }}
    }}"""
    compiler = ["c++", "-std=c++11", *flags, "-x", "c++", "-", "-o", "apply"]
    subprocess.run(compiler, input=source.encode(), check=True)
    ids = np.zeros(len(events), np.uint64) if ids is None else ids.astype(np.uint64)
    rows = np.column_stack([events.astype(float).view(np.uint64), ids])
    output = subprocess.run(["./apply"], input=rows.tobytes(), check=True, capture_output=True).stdout
    return np.loadtxt(output.decode().splitlines())
