"""Passages that polars reads give what reading cell by cell gives, refusals included."""

import random

import numpy as np
import pytest

from coreset_bench import InputError
from coreset_bench.data import clean, read_points
from support.files import saved

FAULTS = [
    *["", ",,,", "a,1,2", "a,1,2,b,", "a,1,2\nb,3,4,c,d", "a,1,,b", "a,nan,2,b", "a,1e999,2,b"],
    *["a,1 ,2,b", "a,−1,2,b", "a,1x,2,b", "a\rb,1,2,c", "a,1\r,2,c", "7,1,2,b", "a,1,2,\u00a07"],
    *['"a,b",1,2,', '"a,b",1,2', '"a\nb",1,2,c', '"a,1,2,b\nc",3,4,d', '"a" b,1,2,c', '"a,1,2,b'],
    *[' "a,1,2,b"', 'a"b,1,2,c"d', 'a,"1","2","b ""c"""', "a,1,2,\udcff", "\ufeff,1,2,b"],
]


def outcome(path, **options):
    try:
        found = read_points(path, **options)
    except InputError as error:
        return str(error)
    return found.points.tolist(), None if found.weights is None else found.weights.tolist()


@pytest.fixture
def taken(monkeypatch):
    """The rows of each passage that polars was trusted with, in passages of a few lines."""
    counts, read = [], clean.CleanReader.read

    def counted(reader, data):
        counts.append(len((rows := read(reader, data)) or ()))
        return rows

    monkeypatch.setattr("coreset_bench.data.passages.PASSAGE", 70)
    monkeypatch.setattr(clean.CleanReader, "read", counted)
    return counts


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_far_down(tmp_path, monkeypatch, taken, fault):
    rng = random.Random(fault.encode(errors="replace"))
    lines = [f"site,{rng.randrange(99)}.5,{rng.randrange(99)},a note" for _ in range(300)]
    lines[170] = fault
    end = rng.choice(["\n", "\r\n"])
    content = end.join(["name,a,b,note", *lines, ""]).encode(errors="surrogateescape")
    quick = outcome(path := saved(tmp_path, content), weight="b")
    assert sum(taken) > 50
    monkeypatch.undo()  # It is now one passage.
    assert quick == outcome(path, weight="b")


@pytest.mark.parametrize(
    ("separator", "mark", "options"),
    [
        (",", ".", {}),
        (" ", ".", {"skip_last": 120}),
        (";", ",", {}),
        ("\t", ",", {"decimal_comma": True, "encoding": "utf-16"}),
    ],
)
def test_every_digit_and_row_is_kept(tmp_path, taken, separator, mark, options):
    points = np.random.default_rng(0).normal(size=(250, 2)).tolist()
    content = "".join(f"{y}{separator}{x}\n".replace(".", mark) for x, y in points)
    path = saved(tmp_path, content.encode(options.get("encoding", "utf-8")))
    expected = points[: 250 - options.get("skip_last", 0)]
    assert outcome(path, columns="2,1", **options) == (expected, None)
    assert sum(taken) > 200


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("North total;225,0;300", "row 152 is a totals row"),
        ("a;1,250;2", "row 152, column 'x' holds '1,250'"),
        ("a;1.5;2", "row 152, column 'x' holds '1.5'"),
    ],
)
def test_what_only_the_rows_above_show(tmp_path, taken, line, cause):
    rows = "a;1,5;2\n" * 150
    assert cause in outcome(saved(tmp_path, f"name;x;y\n{rows}{line}\n{rows}"))
    assert sum(taken) > 100
