"""Text tables as editors, spreadsheets and scan programs save them."""

import csv
import gzip
import warnings

import numpy as np
import pandas as pd
import pytest

from hepmargin import io
from hepmargin.errors import InputError, InputWarning

TRUTH = {"id": [1, 2, 3], "x": [0.5, -1.25, 1200.5], "y": [1.5e-5, 2.0, -4.0]}
PLAIN = "id,x,y\n1,0.5,1.5e-5\n2,-1.25,2\n3,1200.5,-4\n"
SEMICOLONS = PLAIN.replace(",", ";")
HEADER, ROWS = PLAIN.split("\n", 1)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


def as_lists(columns):
    return {name: values.tolist() for name, values in columns.items()}


VARIANTS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "semicolons": SEMICOLONS,
    "tabs": PLAIN.replace(",", "\t"),
    "blanks": PLAIN.replace(",", " "),
    "aligned": "  " + PLAIN.replace(",", "   \t ").replace("\n", "  \n  "),
    "aligned by tabs": "id\tx\ty\n1\t0.5\t\t1.5e-5\n2\t-1.25\t2\n3\t1200.5\t-4\n",
    "padded": PLAIN.replace(",", " , "),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "decimal comma and tabs": PLAIN.replace(",", "\t").replace(".", ","),
    "decimal comma and blanks": PLAIN.replace(",", " ").replace(".", ","),
    "decimal comma in quotes": 'id,x,y\n1,"0,5","1,5e-5"\n2,"-1,25",2\n3,"1200,5",-4\n',
    "thousands commas": PLAIN.replace("1200.5", '"1,200.5"'),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1200", "1\xa0200"),
    "minus sign": PLAIN.replace("-", "−"),
    "fortran": " id x y\n 1  0.5D+00  1.5D-05\n 2 -.125d+01  0.2+001\n 3  1.2005D3 -4.\n",
    "quotes": '"id","x","y"\n"1","0.5","1.5e-5"\n"2","-1.25","2"\n"3","1200.5","-4"\n',
    "letter case": "ID,X , Y\n" + ROWS,
    "order": "y,id,x\n1.5e-5,1,0.5\n2,2,-1.25\n-4,3,1200.5\n",
    "empty rows": "\n\n" + PLAIN.replace("\n", "\n\n  \n,,\n"),
    "title": "Scan of 3 May, run 2\n\n" + PLAIN,
    "title from a spreadsheet": "My scan;;\n;;\nSeed;42;\n" + SEMICOLONS,
    "title of as many words": "Scan of couplings\n" + PLAIN.replace(",", " "),
    "separator line": "sep=;\n" + SEMICOLONS,
    "groups above the names": ",couplings,\n" + PLAIN,
    "comments": '# a 5" scan, seed 1\n! b\n' + PLAIN.replace("\n2", '\n# 9,"9,9\n% c\n2'),
    "comments after rows": PLAIN.replace(",", " ").replace("\n", "  # it's 1\n"),
    "header in a comment": "# made by scan.f\n# " + PLAIN.replace(",", " "),
    "header in a comment, with commas": "#" + PLAIN,
    "joined files": PLAIN.replace("\n3", f"\n{HEADER}\n3"),
    "separator after each row": PLAIN.replace("\n", ",\n"),
    "separator after each row but the header": f"{HEADER}\n" + ROWS.replace("\n", ",\n"),
}


@pytest.mark.parametrize("chunk_bytes", [1, 2**20])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_same_table(variant, chunk_bytes, saved):
    files = io.Files(saved(VARIANTS[variant]), chunk_bytes=chunk_bytes)
    assert as_lists(io.read(files, list(TRUTH))) == TRUTH
    assert len(io.read(files)) == 3


def test_gzip(saved):
    assert as_lists(io.read(saved(gzip.compress(PLAIN.encode()), "table.csv.gz"))) == TRUTH


def test_a_row_of_units_is_left_out_with_a_warning(saved):
    with pytest.warns(InputWarning, match=r"line 2 .*\[GeV\]"):
        assert as_lists(io.read(saved(f"{HEADER}\n[1],[GeV],[mm]\n{ROWS}"))) == TRUTH


def test_a_table_with_no_header(saved):
    path = saved(ROWS)
    assert list(as_lists(io.read(path)).items()) == list(zip(["c1", "c2", "c3"], TRUTH.values(), strict=True))
    assert as_lists(io.read(io.Files(path, names=list(TRUTH)))) == TRUTH
    with pytest.raises(InputError, match=r"no header line names its 3 columns.*--names"):
        io.read(path, ["x"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# nothing\n", "only comments"),
        ("x;y\n1;2\n\n1,234;5\n", r"line 4: x is '1,234', which may mean 1.234 or 1234. Give --decimal ','"),
        ("x;y\n0,5;2,5\n1.234;5\n", r"line 3: x is '1.234', which may mean 1.234 or 1234"),
        ("x,y\n1,2\n# c\nabout 3,4\n5,6\n", "line 4: x is 'about 3', which is not a number"),
        ("x,y\n1,2\n#DIV/0!,4\n5,6\n", "line 3: x is '#DIV/0!'"),
        ("x,y\n1,2\n******,4\n5,6\n", r"line 3: x is '\*+'"),
        ("x,y\n1,2\n0x10,4\n5,6\n", "line 3: x is '0x10'"),
        ("x,y\n1,2\n3,4\n5\n", "line 4 has 1 cells, but the table has 2 columns"),
        ("x,y\n1\n3,4\n5,6\n", "line 2 has 1 cells"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', "line 3: a quote is never closed"),
        ("x,y\n1,2\n3,4\nTotal,6\n", "line 4 is a row of totals"),
        ("x,x,y\n1,2,3\n", "several columns named x"),
        ("X,ｘ,y\n1,2,3\n", "all match x"),
        ("xx,y\n1,2\n", "no column x. Is it 'xx'"),
        ("x,y\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("x,name\n1,Müller\n".encode("cp1252"), "not UTF-8"),
        (b"PK\x03\x04....", "a workbook"),
        ("x," * 2**20 + "y\n", "has a line of over"),
        (",".join(f"x{k}" for k in range(10_001)) + "\n", "limit is 10,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_faults_are_named(text, message, saved):
    with pytest.raises(InputError, match=message):
        io.read(saved(text), ["x + 0"])


def test_the_decimal_mark_can_be_stated(saved):
    path = saved("x;y\n1,234;2\n")
    assert io.read(io.Files(path, decimal=","))["x"].tolist() == [1.234]
    assert io.read(io.Files(path, decimal="."))["x"].tolist() == [1234]


def test_flags_as_pandas_writes_them(saved):
    assert io.read(io.Files(saved("x,passed\n1,True\n2,False\n"), cut="!passed"))["x"].tolist() == [2]


def test_gaps_are_nan(saved):
    found = io.read(saved("x,y\nn/a,NA\n1,\n#N/A,2\nNaN,-inf\n3,4\n"))
    np.testing.assert_array_equal(found["x"], [np.nan, 1, np.nan, np.nan, 3])
    np.testing.assert_array_equal(found["y"], [np.nan, np.nan, 2, -np.inf, 4])


def test_nothing_is_lost_to_a_numeric_type(saved):
    text = f"signed,unsigned,zeros,gappy\n{-(2**63)},{2**64 - 1},007,{2**62 + 1}\n{2**53 + 1},0,10,\n"
    assert as_lists(io.read(saved(text))) == {
        "signed": [-(2**63), 2**53 + 1],
        "unsigned": [2**64 - 1, 0],
        "zeros": ["007", "10"],
        "gappy": [str(2**62 + 1), ""],
    }


def test_late_rows_may_widen_a_type(saved):
    path = saved("a,b,c\n" + "1,2.50,3\n" * 40_000 + f"0.5,failed,{2**63}\n")
    files = io.Files(path, chunk_bytes=2**16)
    found = io.read(files)
    assert [found[name][[0, -1]].tolist() for name in "abc"] == [[1, 0.5], ["2.50", "failed"], [3, 2**63]]
    assert {chunk["a"].dtype.name for chunk in io.iterate(files)} == {"float64"}


@pytest.mark.parametrize("seed", range(40))
def test_what_the_csv_module_writes_reads_back(seed, tmp_path):
    random = np.random.default_rng(seed)
    count, separator = random.integers(1, 30), random.choice([",", ";", "\t", " "])
    decimal = "," if separator != "," and seed % 2 else "."
    words = ["a", "b c", 'five"', "x,y", "p;q", "two\nlines", "Müller", "颠丛", "1 or 2"]
    table = {"n": random.integers(-(2**62), 2**62, count).tolist(), "word": random.choice(words, count).tolist()}
    for name in "xyz":
        table[name] = (random.normal(size=count) * 10.0 ** random.integers(-30, 30, count)).tolist()
    table = {str(name): table[name] for name in random.permutation(list(table))}
    with (tmp_path / "table.txt").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=random.choice(["\n", "\r\n"]))
        writer.writerow(table)
        for row in zip(*table.values(), strict=True):
            writer.writerow(repr(one).replace(".", decimal) if isinstance(one, float) else one for one in row)
    assert as_lists(io.read(io.Files(tmp_path / "table.txt", chunk_bytes=int(random.integers(1, 500))))) == table


def test_damaged_text_is_read_or_refused_but_never_crashes(saved):
    random, outcomes = np.random.default_rng(0), set()
    for text in list(VARIANTS.values()) * 6:
        letters = list(text)
        for place in random.integers(len(letters), size=3):
            letters[place] = str(random.choice([*'",;\t \n#.-e\\(', "\0", "", "é"]))
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            try:
                outcomes.add(len({len(column) for column in io.read(saved("".join(letters))).values()}))
            except InputError:
                outcomes.add("refused")
    assert outcomes == {1, "refused"}


def test_the_numbers_that_pandas_gives_unnamed_columns_are_no_row(saved):
    with pytest.warns(InputWarning, match="line 1 only numbers the columns"):
        assert as_lists(io.read(io.Files(saved("0,1,2\n" + ROWS), names=list(TRUTH)))) == TRUTH
    assert io.read(saved("0,1,2\n0,1,3\n0.5,1,2\n"))["c3"].tolist() == [2, 3, 2]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize(
    "processes",
    [["#gamma+jets", "ttbar", "#gamma+jets"], ["ttbar", "%x", "!y"], ["#gamma+jets"] * 300 + ["ttbar"], ["#mu#mu"] * 3],
    ids=["first", "later", "long run", "all"],
)
@pytest.mark.parametrize("name", ["process", "#process"])
def test_a_line_that_fits_the_table_is_a_row(name, processes, separator, saved):
    table = {name: processes, "#eta": [k + 0.5 for k in range(len(processes))], "n": list(range(len(processes)))}
    if separator == " ":  # where a later # starts a comment
        table = {key.replace("#eta", "eta"): values for key, values in table.items()}
    text = pd.DataFrame(table).to_csv(index=False, sep=separator)
    assert as_lists(io.read(saved(text))) == table
    assert as_lists(io.read(saved(f"# made on Monday\n{text}# the end\n"))) == table


def test_marked_rows_without_a_header(saved):
    assert io.read(saved("#gamma,1,2\nttbar,3,4\n"))["c1"].tolist() == ["#gamma", "ttbar"]


@pytest.mark.parametrize("text", ["#eta,#phi\n1,2\n#3,4\n", "#eta #phi\n1 2\n#3 4\n"])
def test_a_mark_that_touches_a_name_is_part_of_it(text, saved):
    assert as_lists(io.read(saved(text))) == {"#eta": [1], "#phi": [2]}
    assert as_lists(io.read(saved(text), ["eta"])) == {"eta": [1]}


def test_a_header_with_a_line_break_in_a_cell(saved):
    table = {"mass\n[GeV]": [1.5, 2.5], "jet\npt\n(raw)": [3, 4], "eta": [5, 6]}
    text = pd.DataFrame(table).to_csv(index=False)
    assert as_lists(io.read(saved(text))) == table
    assert as_lists(io.read(saved(text + text))) == {name: 2 * values for name, values in table.items()}


def test_a_faulty_row_that_starts_with_a_mark_is_refused(saved):
    with pytest.raises(InputError, match="line 3: y is 'oops'"):
        io.read(saved("p,x,y,z\na,1,2,3\n#gamma,1,oops,3\nb,1,2,3\n"), ["y + 0"])
