"""ROOT, Parquet and CSV: what goes in comes out, as other programs read it."""

import csv

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import uproot

from hepmargin import io
from hepmargin.errors import InputError, InputWarning


def events(count=3000):
    random = np.random.default_rng(0)
    return {
        "id": random.integers(2**63, 2**64, count, np.uint64),
        "run": random.integers(-100, 100, count, np.int32),
        "x": random.normal(size=count) * 10.0 ** random.integers(-300, 300, count),
        "pt": random.exponential(size=count).astype(np.float32),
        "passed": random.random(count) < 0.5,
    }


def nested(count=3000):
    random = np.random.default_rng(1)
    lengths = random.integers(4, size=count)
    jets = ak.unflatten(random.normal(size=lengths.sum()).astype(np.float32), lengths)
    return {"p4": random.normal(size=(count, 4)), "jets": jets, "name": ak.Array([f"é{k}" for k in range(count)])}


def store(kind, path, columns, step):
    """Written by uproot or Arrow alone."""
    count = len(next(iter(columns.values())))
    parts = [{name: values[k : k + step] for name, values in columns.items()} for k in range(0, count, step)]
    if kind == "parquet":
        pq.write_table(ak.to_arrow_table(ak.Array(columns), extensionarray=False), path, row_group_size=step)
        return
    with uproot.recreate(path) as file:
        tree = getattr(file, f"mk{kind}")("folder/t", parts[0])
        for part in parts[1:]:
            tree.extend(part)


def assert_same(found, expected, types=True):
    for name, values in expected.items():
        assert ak.to_list(found[name]) == ak.to_list(values), name
        assert not types or not isinstance(values, np.ndarray) or np.asarray(found[name]).dtype == values.dtype


@pytest.mark.parametrize("step", [700, 5000], ids=["small clusters", "a cluster that waits on disk"])
@pytest.mark.parametrize("kind", ["tree", "rntuple", "parquet"])
def test_reading(kind, step, tmp_path):
    columns = events(5000) | nested(5000)
    store(kind, tmp_path / "data", columns, step)
    files = io.Files(tmp_path / "data", chunk_bytes=1)
    assert_same(io.read(files), columns)
    assert max(len(chunk["x"]) for chunk in io.iterate(files, ["x"])) == 256


@pytest.mark.parametrize("count", [0, 3000])
def test_writing_root_and_parquet(count, tmp_path):
    columns = {name: values[:count] for name, values in (events() | nested()).items()}
    io.write(f"{tmp_path}/out.root:folder/points", columns)
    with uproot.open(tmp_path / "out.root") as file:
        assert file.classname_of("folder/points") == "TTree"
        assert_same(file["folder/points"].arrays(), columns)
    io.write(tmp_path / "out.parquet", columns)
    assert_same(pq.read_table(tmp_path / "out.parquet").to_pydict(), columns, types=False)
    for name in "out.root", "out.parquet":
        assert_same(io.read(tmp_path / name), columns)


def test_csv_keeps_every_bit(tmp_path):
    columns = events()
    io.write(tmp_path / "out.csv", columns, nested())
    frame = pd.read_csv(tmp_path / "out.csv")
    assert_same({name: frame[name].to_numpy().astype(values.dtype) for name, values in columns.items()}, columns)
    assert frame["p4[3]"].tolist() == nested()["p4"][:, 3].tolist()
    assert [len(text.split()) for text in frame["jets"].str.strip("[]")] == ak.num(nested()["jets"]).tolist()


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "\t=x", "-1.5", "-", "007", 'a "b", c', "#1", "two\nlines"]
    with pytest.warns(InputWarning, match="formula"):
        io.write(tmp_path / "out.csv", {"=name": texts, "x": -np.arange(1.0, 11)})
    expected = ["'" + text for text in texts[:4]] + texts[4:]
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(zip(*csv.reader(file), strict=True))[0] == ("'=name", *expected)  # noqa: RUF015
    assert io.read(tmp_path / "out.csv")["'=name"].tolist() == expected


def test_what_a_tree_cannot_hold_is_named(tmp_path):
    table = pa.table({"m [GeV]": [1.5, 2.5], "n": [1, None], "deep": [[[1]], [[2]]], "p": [{"x": 1.0}, {"x": 2.0}]})
    with pytest.warns(InputWarning) as caught:
        io.write(tmp_path / "out.root", table)
    assert [word in str(one.message) for word, one in zip(["m _GeV", "NaN", "deep"], caught, strict=True)] == [True] * 3
    found = uproot.open(tmp_path / "out.root")["events"].arrays(library="np")
    np.testing.assert_equal(found, {"m _GeV": [1.5, 2.5], "n": [1, np.nan], "p.x": [1, 2]})
    with pytest.raises(InputError, match="gaps in id"):
        io.write(tmp_path / "out.root", {"id": [2**60 + 1, None]})


def test_tables_side_by_side(tmp_path):
    frame = pd.DataFrame({"kind": pd.Categorical(["a", "b"]), "word": ["c", "d"]})
    io.write(tmp_path / "out.root", np.array([[1.0, 2], [3, 4]]), frame, names=["l1", "l2"], bounded=[True, False])
    expected = {"l1": [1, 3], "l2": [2, 4], "kind": ["a", "b"], "word": ["c", "d"], "bounded": [True, False]}
    assert {name: values.tolist() for name, values in io.read(tmp_path / "out.root").items()} == expected
    for tables, message in [([np.ones((2, 2))], "Give names="), ([{"a": [1]}, {"b": [1, 2]}], "one length")]:
        with pytest.raises(InputError, match=message):
            io.write(tmp_path / "bad.csv", *tables)


def test_many_files_of_many_kinds_are_one_table(tmp_path):
    io.write(tmp_path / "b.root", {"X": np.float32([2.5]), "id": np.int32([2])})
    io.write(tmp_path / "c.parquet", {"id": np.uint64([2**63 + 1]), "x": [3.5], "extra": [0]})
    (tmp_path / "a.csv").write_text("id,x\n1,1\n")
    (tmp_path / "d.csv").write_text("x,id\n")
    with pytest.warns(InputWarning, match="c.parquet has columns .* extra"):
        assert_same(io.read(tmp_path / "?.*"), {"id": np.uint64([1, 2, 2**63 + 1]), "x": np.array([1, 2.5, 3.5])})
    with pytest.raises(InputError, match=r"a.csv has no column extra"):
        io.read([tmp_path / "c.parquet", tmp_path / "a.csv"])


def test_naming_a_tree(tmp_path):
    path = tmp_path / "odd [1]:name.root"
    with uproot.recreate(path) as file:
        file.mktree("signal", {"x": np.array([1.0])})
        file.mkrntuple("background", {"x": np.array([2.0])})
    assert io.read([f"{path}:background", f"{tmp_path}/*.root:signal"])["x"].tolist() == [2, 1]
    for given, message in [
        (path, "holds the trees signal, background. Name one"),
        (f"{path}:signl", "no tree signl. Is it 'signal'"),
        (tmp_path / "*.csv", "No file matches"),
        (tmp_path / "absent.root:t", "There is no file .*absent.root"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(InputError, match=message):
            io.read(given)


@pytest.mark.parametrize("kind", ["tree", "rntuple", "parquet"])
def test_a_damaged_file_is_an_input_error(kind, tmp_path):
    path = tmp_path / "data"
    store(kind, path, events(), 1000)
    whole = path.read_bytes()
    for size in 10, len(whole) // 2:
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="damaged or unfinished"):
            io.read(path)


def test_a_row_of_gaps_stays_a_row_in_csv(tmp_path):
    io.write(tmp_path / "out.csv", a=[1.5, None, 3], b=[1, None, None])
    np.testing.assert_equal(io.read(tmp_path / "out.csv"), {"a": [1.5, np.nan, 3], "b": [1, np.nan, np.nan]})


def test_half_precision_and_odd_shapes_in_a_tree(tmp_path):
    halves = np.float16([[1, 2], [3, 4]])
    with pytest.warns(InputWarning, match="cannot hold none"):
        io.write(tmp_path / "out.root", block=halves, lists=ak.unflatten(halves.ravel(), [1, 3]), none=halves[:, :0])
    assert_same(io.read(tmp_path / "out.root"), {"block": [[1, 2], [3, 4]], "lists": [[1], [2, 3, 4]]})
