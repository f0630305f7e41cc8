"""The C++ forward pass and the standalone class, without ROOT."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import hepmargin._core as core
from bfb.closed_forms import two_doublets, uniform
from bfb.reference import measures, members, random_classifier
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import InputError, ModelFileError

pretrained = cache(bfb.pretrained)
NEAR = near_boundary(two_doublets, uniform(20_000, 10), 2000, steps=9)
MIXED = np.vstack([NEAR[:300], uniform(301, 10)])


def in_cpp(classifier, folder):
    classifier.save(folder)
    return core.net.Classifier(str(folder))


@pytest.mark.parametrize("name", ["2hdm", "3hdm-z2z2", "precustodial"])
def test_cpp_agrees_with_python(name, tmp_path):
    classifier = pretrained(name)
    wide = uniform(50_000, len(classifier.couplings))
    points = np.vstack([wide, near_boundary(classifier.label, wide, 20_000, steps=11)])
    native, prediction = in_cpp(classifier, tmp_path), classifier.predict(points)
    assert ((prediction.probability > 0.1) & (prediction.probability < 0.9)).sum() > 10_000
    for output in ("probability", "entropy", "mutual_information", "variance"):
        assert np.abs(native.evaluate(points, output, 0) - getattr(prediction, output)).max() < 1e-4
    decided = np.abs(prediction.probability - 0.5) > 1e-4
    assert np.array_equal(native.evaluate(points, "label", 0)[decided], prediction.bounded[decided])


@pytest.mark.parametrize("kind", ["fields", "dropout"])
@pytest.mark.parametrize("seed", range(12))
def test_networks_of_any_shape_follow_the_documented_pass(kind, seed, tmp_path):
    classifier = random_classifier(kind, seed)
    native, probabilities = in_cpp(classifier, tmp_path), members(classifier, MIXED)
    clear = (np.abs(probabilities - 0.5) > 1e-4).all(axis=1) & (np.abs(probabilities.mean(axis=1) - 0.5) > 1e-4)
    for output, expected in (measures(probabilities) | {"label": probabilities.mean(axis=1) > 0.5}).items():
        rows = clear if output in ("label", "variation_ratio") else slice(None)
        assert np.allclose(native.evaluate(MIXED, output, 1)[rows], expected[rows], atol=2e-5, rtol=0), output


@pytest.mark.parametrize("target", ["AVX2", "portable"])
def test_other_instruction_sets_do_too(target, tmp_path):
    classifiers = [random_classifier(kind, seed) for kind in ("fields", "dropout") for seed in range(6)]
    for k, classifier in enumerate(classifiers):
        classifier.save(tmp_path / str(k))
    np.save(tmp_path / "points.npy", MIXED)
    script = (
        "import numpy as np, hepmargin._core as core; points = np.load('points.npy');"
        "np.save('out.npy', [core.net.Classifier(str(k)).evaluate(points, 'probability', 1) for k in range(12)])"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"HEPMARGIN_SIMD": target}, check=True
    )
    expected = [members(classifier, MIXED).mean(axis=1) for classifier in classifiers]
    assert np.allclose(np.load(tmp_path / "out.npy"), expected, atol=2e-5, rtol=0)


def test_no_member_doubts_a_fixed_field(tmp_path):
    """So skipping the layers for such a point is safe, however wild the posterior is."""
    network = pretrained("2hdm").network
    wild = type(network)(network.weights | {"deviation_bias": np.full(8, 500)}, network.monomials, network.unfixed)
    classifier = replace(pretrained("2hdm"), network=wild)
    found = in_cpp(classifier, tmp_path).evaluate(MIXED, "probability", 1)
    assert (found == 0).sum() > 250
    assert members(classifier, MIXED)[found == 0].max() < 1e-13
    assert np.allclose(found, classifier.predict(MIXED).probability, atol=1e-4, rtol=0)


def test_an_answer_does_not_depend_on_batch_threads_or_scale(tmp_path):
    native = in_cpp(pretrained("2hdm"), tmp_path)
    whole = native.evaluate(NEAR, "probability", 1)
    assert np.array_equal(native.evaluate(NEAR, "probability", 2), whole)
    assert np.array_equal([native.evaluate(NEAR[k : k + 1], "probability", 1)[0] for k in range(50)], whole[:50])
    for scale in (1e-300, 1e300):
        assert np.allclose(native.evaluate(NEAR * scale, "probability", 1), whole, atol=1e-4, rtol=0)


def test_a_witness_makes_the_potential_negative(tmp_path):
    classifier, points = pretrained("2hdm"), np.vstack([NEAR, uniform(2000, 10)])
    native, truth = in_cpp(classifier, tmp_path), two_doublets(points)
    witnesses = [native.witness(point) for point in points]
    found = np.array([witness is not None for witness in witnesses])
    fields = np.array([witness for witness in witnesses if witness is not None])
    assert (classifier.potential(fields, points[found]) < 0).all()
    assert np.allclose(np.linalg.norm(fields, axis=1), 1)
    assert found[~truth].mean() > 0.95


def test_screening_only_corrects_labels(tmp_path):
    native, points = in_cpp(random_classifier("dropout", 1), tmp_path), uniform(20_000, 10)
    plain, screened = (native.evaluate(points, output, 1) > 0 for output in ("label", "screened_label"))
    truth = two_doublets(points)
    assert np.array_equal(screened[truth], plain[truth])
    assert not (screened & ~plain).any()
    assert screened[~truth].sum() < plain[~truth].sum() / 100


@pytest.mark.parametrize(
    ("row", "message"), [([1, np.inf] + [0] * 8, "Row 1: .* l2 = inf"), ([0] * 10, "all couplings zero")]
)
def test_unusable_points_are_named(row, message, tmp_path):
    with pytest.raises(InputError, match=message):
        in_cpp(pretrained("2hdm"), tmp_path).evaluate(np.array([NEAR[0], row]), "probability", 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(?s)<array name=.kernel2.*", "", "truncated"),
        ('format="1"', 'format="2"', "format 2.*Update hepmargin"),
        ('kind="classifier"', 'kind="oracle"', "not a classifier file: it holds 'oracle'"),
        ("<item>l1<", "<item>l0<", "couplings fails its checksum"),
        ('(name="kernel1"[^>]*>)....', r"\1AAAA", "kernel1 fails its checksum"),
        ('name="kernel1"', 'name="other"', "kernel1 is missing"),
        ('shape="10 10"', 'shape="5 20"', "projection has shape"),
        ('shape="10 96"', 'shape="10 9600000000000"', "but holds 960 numbers"),
        ('type="float16"', 'type="float32"', "not float16"),
        ('name="monomials" type="int32"', 'name="monomials" type="float32"', "monomials holds a number that is not an"),
        ('Expression="l3" Coupling="l3"', 'Expression="x" Coupling=""', "does not match its model.* coupling l3"),
        ('Method="BFB::', 'Method="BDT::', "holds the method BDT"),
    ],
)
def test_a_damaged_file_is_named(old, new, message, tmp_path):
    path = tmp_path / "BFB.weights.xml"
    pretrained("2hdm").export_tmva(tmp_path)
    path.write_text(re.sub(old, new, path.read_text(), count=1))
    with pytest.raises(ModelFileError, match=f"BFB.weights.xml: .*{message}"):
        core.net.Classifier(str(path))


def test_what_cannot_be_exported_is_refused(tmp_path):
    with pytest.raises(InputError, match="one of probability, label"):
        pretrained("2hdm").export_tmva(tmp_path, "logit")
    with pytest.raises(InputError, match="coupling l2 0 times"):
        pretrained("2hdm").export_tmva(tmp_path, variables=["l1"])
    assert not list(tmp_path.iterdir())


PROGRAM = """
#include "fields.h"
#include "dropout.h"
#include <cstdio>
template <class Reader> void Apply(std::vector<std::string> names, const std::vector<double> &point) {
   const Reader reader(names);
   std::vector<double> witness = reader.GetWitness(point);
   witness.resize(8);
   std::printf("%.17g %.17g ", reader.GetMvaValue(point), reader.GetMvaError(point));
   for (double field : witness) std::printf("%.17g ", field);
   names[3] = "other";
   try { Reader(names).GetMvaValue(point); } catch (const std::invalid_argument &) { std::printf("1 "); }
}
int main() {
   const std::vector<std::string> names = {NAMES};
   std::vector<double> point(10);
   while (std::fread(point.data(), sizeof(double), 10, stdin)) {
      Apply<ReadBFB>(names, point);
      Apply<Readmy___net>(names, point);
   }
}
"""


def test_the_standalone_class_needs_only_the_standard_library(tmp_path):
    base = pretrained("2hdm")
    names = ('a"<&>*/\\', "λ@DATA@", *base.couplings[2:])
    potential = replace(base.potential, couplings=names)
    classifiers = [replace(base, potential=potential), replace(random_classifier("dropout", 1), potential=potential)]
    classifiers[0].save_class(tmp_path / "fields.h")
    classifiers[1].save_class(tmp_path / "dropout.h", "my */net")
    source = PROGRAM.replace("NAMES", ", ".join(f'R"--({name})--"' for name in reversed(names)))
    command = ["c++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-x", "c++", "-", "-o", "apply"]
    subprocess.run(command, input=source.encode(), cwd=tmp_path, check=True)
    output = subprocess.run(
        [tmp_path / "apply"], input=MIXED[:, ::-1].tobytes(), check=True, capture_output=True
    ).stdout
    results = np.array(output.split(), dtype=float).reshape(len(MIXED), 2, 11)
    for classifier, found in zip(classifiers, results.transpose(1, 0, 2), strict=True):
        expected, witnessed = members(classifier, MIXED), found[:, 2:10].any(axis=1)
        assert np.allclose(found[:, :2].T, [expected.mean(axis=1), expected.std(axis=1)], atol=1e-9, rtol=0)
        assert (potential(found[witnessed, 2:10], MIXED[witnessed]) < 0).all()
        assert witnessed[300:].mean() > 0.98
