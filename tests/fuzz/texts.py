"""texts.py SECONDS: mutates the input of each parser in Python for that long. It must answer or refuse, and soon."""

import functools
import random
import re
import signal
import sys
import time
import warnings
import zlib
from pathlib import Path

from hepmargin import bfb, io
from hepmargin.errors import HepMarginError

STORED = Path(__file__).parents[1] / "bfb" / "format_1"
OUT = Path("build/fuzz")
EXTREMES = ["0", "-1", "1", "16", "1e12", "1e308", "1e-320", "9" * 400, "nan", "", "null", "[]", "(" * 40, "\0", "²"]
TOKEN = re.compile(r"[\w.+/=]{40,}|\w+|\s+|.")  # a run of base64 is one token
SECONDS_PER_INPUT = 20


def mutated(seeds, rng):
    """One of the seeds, with a few tokens deleted, or replaced by an extreme value or by a stretch of another seed."""
    tokens = TOKEN.findall(rng.choice(seeds))
    others = TOKEN.findall(rng.choice(seeds))
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(max(len(tokens), 1))
        start = rng.randrange(len(others))
        stretch = others[start : start + rng.randint(1, 8)]
        new = rng.choice([[], [rng.choice(EXTREMES)], stretch[:1], stretch, stretch * rng.choice([2, 30])])
        tokens[at : at + rng.choice([0, 1, 1, 3])] = new
    return "".join(tokens)


def resealed(text):
    """With true checksums, so that the damage reaches the reader."""

    def seal(entry):
        content = re.sub(r"\s|</?item>", "", entry[3]).encode()
        return f'<{entry[1]}{entry[2]}crc32="{zlib.crc32(content):08x}">{entry[3]}</{entry[1]}>'

    return re.sub(r'<(\w+)([^<>]*?)crc32="\w*">(.*?)</\1>', seal, text, flags=re.DOTALL)


def from_file(load, text):
    (OUT / "input.xml").write_text(resealed(text))
    return load(OUT / "input.xml")


def use_classifier(text):
    classifier = from_file(bfb.load, text)
    classifier.predict([[1.0] * len(classifier.couplings)])


def read_table(text):
    (OUT / "input.csv").write_text(text)
    io.read(OUT / "input.csv")


def evaluate(text):
    (OUT / "columns.csv").write_text("a,b,id\n1.5,-2,9007199254740993\n0,3,7\n")
    io.read(OUT / "columns.csv", [text])


TARGETS = {
    "potential": (bfb.Potential.from_text, [bfb.catalogue.formula(name) for name in bfb.catalogue.names()[:9]]),
    "expression": (evaluate, ["TMath::Abs(a) > 2 && !(b^2 < id % 3) || a", "a > 0 ? log(a) : max(b, -1.5e3) / 2"]),
    "table": (read_table, ['# scan\na,b,name\n1.5,2,"x, y"\n1.0D-03,,z\n', "a;b\r\n1,5;2\r\n", "a b\n 1 2\n\n3\t4\n"]),
    "classifier": (use_classifier, [(STORED / "classifier" / "model.xml").read_text()]),
    "oracle": (functools.partial(from_file, bfb.Oracle.load), [(STORED / "oracle.xml").read_text()]),
    "proofs": (functools.partial(from_file, bfb.Proofs.load), [(STORED / "proofs.xml").read_text()]),
}


def too_slow(*_):
    raise TimeoutError


def fuzz(name, seconds, rng):
    """The first error of each type that is no refusal. Its input is kept in a file, whose path is the key."""
    use, seeds = TARGETS[name]
    findings = {}
    runs = 0
    refused = 0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        text = mutated(seeds, rng)
        runs += 1
        signal.alarm(SECONDS_PER_INPUT)
        try:
            use(text)
        except HepMarginError:
            refused += 1
        except Exception as error:
            path = OUT / f"{name}-{type(error).__name__}"
            if path not in findings:
                findings[path] = error
                path.write_text(text)
        signal.alarm(0)
    print(f"{name}: {runs} inputs, {refused} refused")
    return findings


def main():
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, too_slow)
    OUT.mkdir(parents=True, exist_ok=True)
    rng = random.Random()
    findings = {}
    for name in TARGETS:
        findings.update(fuzz(name, float(sys.argv[1]), rng))
    if findings:
        sys.exit("\n".join(f"{path}: {error!s:.200}" for path, error in findings.items()))


if __name__ == "__main__":
    main()
