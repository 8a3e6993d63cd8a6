"""Delimited text gives the clean file's points, or a refusal that names the cause."""

import gzip

import numpy as np
import pytest

from coreset_bench import InputError, PointSet
from coreset_bench.data import PointFile, ReadOptions, check_options, for_space, read_points
from coreset_bench.data.passages import MAX_LINE
from coreset_bench.registry import load_registry
from support.files import CLEAN, POINTS, ROWS, saved

NAMED = "name,x,y\n" + "".join(f"site {at},{x},{y}\n" for at, (x, y) in enumerate(POINTS))
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
TOTALS = ",".join(map(str, np.sum(POINTS, axis=0))) + "\n"
SPHERE = load_registry().space("haversine")

SAME = {
    "clean": (CLEAN, {}),
    "no header": (ROWS, {}),
    "byte order mark": ("\ufeff" + ROWS, {}),
    "CRLF": (CLEAN.replace("\n", "\r\n"), {}),
    "CR": (CLEAN.replace("\n", "\r"), {}),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 2), {}),
    "no final line end": (CLEAN.strip(), {}),
    "semicolons": (CLEAN.replace(",", ";"), {}),
    "tabs": (CLEAN.replace(",", "\t"), {}),
    "aligned with spaces": ("  " + CLEAN.replace(",", "    ").replace("\n", " \n "), {}),
    "spaces around cells": (CLEAN.replace(",", " , "), {"columns": "x,y"}),
    "all quoted": ('"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"', {}),
    "empty rows": ("\n" + CLEAN.replace("\n", "\n\n,\n  \n"), {}),
    "separator at the end": (CLEAN.replace("\n", ",\n"), {}),
    "separator after the data only": ("x,y\n" + ROWS.replace("\n", ",\n"), {}),
    "header's case and spaces": (" Map X,MAP_Y \n" + ROWS, {"columns": ["map x", "map y"]}),
    "typeset minus": (CLEAN.replace("-", "−"), {}),
    "names": (NAMED, {}),
    "name on two lines": (NAMED.replace("site 1", '"a ""b"",\nc"'), {}),
    "name like a comment": (NAMED.replace("site 1", "#1"), {}),
    "name with inches": (NAMED.replace("site 1", 'pipe 5"'), {}),
    "unclosed quote": (NAMED.replace("site 3", '"site 3'), {}),
    "title with other separators": ("Sites; all\n" + NAMED, {}),
    "positions": (NAMED, {"columns": "2-3"}),
    "decimal commas": (EUROPEAN, {"decimal_comma": True}),
    "decimal commas, no header": (EUROPEAN[4:], {"decimal_comma": True}),
    "title": ("Sites, 2024\n\n" + CLEAN, {"skip_rows": 2}),
    "totals": (CLEAN + TOTALS + "\n", {"skip_last": 1}),
    "footnote": (CLEAN + "Source: us\n", {"skip_last": 1}),
    "numbered header": ("0,1\n" + ROWS, {"header": True}),
    "cp1252": (NAMED.replace("site", "café’s").encode("cp1252"), {"encoding": "cp1252"}),  # noqa: RUF001
    "utf-16": (CLEAN.replace(",", "\t").encode("utf-16"), {"encoding": "utf-16"}),
}

REFUSED = {
    "n/a": (CLEAN.replace("410.0", "n/a"), "row 3, column 'y' holds 'n/a'"),
    "n/a under empty rows": (CLEAN.replace("-3.75", "\n\nn/a"), "row 5, column 'x'"),
    "n/a in the first row": ("n/a,n/a\n" + ROWS, "row 1, column 1 holds 'n/a'"),
    "n/a throughout": ("a,b\n1.5,n/a\n2.5,n/a\n", "row 2, column 'b'"),
    "first row without coordinates": (NAMED.replace("1.5,-20.25", ","), "row 2, column 'x' is emp"),
    "NaN": (CLEAN.replace("410.0", "NaN"), "row 3, column 'y'"),
    "infinity": (CLEAN.replace("410.0", "-inf"), "row 3, column 'y'"),
    "too large": (CLEAN.replace("410.0", "1e200"), "row 3, column 'y'"),
    "underscore": (CLEAN.replace("410.0", "4_10"), "row 3, column 'y'"),
    "units": ("a,b\n1 km,2.5\n3 km,4.5\n", "column 'a' holds '1 km'"),
    "row of units": ("x,y\n-,-\n" + ROWS, "row of units"),
    "thousands": (CLEAN.replace("410.0", '"1,410.5"'), "thousands separators$"),
    "decimal commas": (EUROPEAN, "'18,125'.*decimal_comma: true"),
    "unquoted decimal commas": (CLEAN + ROWS * 2 + "1,5,2,5\n", "row 17 has 4 cells"),
    "cells shifted into an empty column": ("x,y,note\n1,2,\n3,5,4,\n", "row 3 has 4 cells"),
    "long run of signs": ("a,b\n1," + "-" * 200_000 + "q\n2,3\n", "row 2, column 'b'"),
    "short row": (CLEAN + ROWS * 2 + "7\n", "row 17 has 1 cell"),
    "title without a header": ("Sites\n\n" + ROWS, "skip_rows: 2"),
    "size line": ("5 2\n" + ROWS.replace(",", " "), "size of the table.*skip_rows: 1"),
    "shorter size line": ("2 3\n1 2 3\n4 5 6\n", "skip_rows: 1"),
    "numbered header": ("0,1\n" + ROWS, "header: true"),
    "years": ("2019,2020\n" + ROWS, "header: true"),
    "half a header": ("a,7\n" + ROWS, "header: true"),
    "id beside axes": ("n,x,y\n7,1,2\n3,4,5\n", r"'n'.*columns: \[x, y\]"),
    "id by name": ("storeID,a,b\n7,1,2\n3,4,5\n", r"'storeID'.*columns: \[a, b\]"),
    "id by its values": ("1,5,9\n2,3,3\n3,8,1\n4,0,7\n", r"column 1 counts.*\[2-3\]"),
    "label": (ROWS.replace("\n", ",1\n"), r"column 3.*\[1-2\]"),
    "totals": (CLEAN + TOTALS, "last row, 7, looks like a totals row"),
    "totals beside zeros": ("x,y\n1,0\n5,0\n2,0\n8,0\n", "totals row"),
    "labelled average": (NAMED + "Average,12.5,43.75\n", "totals row"),
    "totals without coordinates": (NAMED + "Total,,\n", "totals row"),
    "subtotals": (NAMED.replace("site 2", "North total,-2.25,389.75\nsite 2"), "row 4 is a totals"),
    "totals on top": (NAMED.replace("site 0", f"Total,{TOTALS}site 0"), "row 2 is a totals"),
    "numbers that start late": ("a,b\n" + "1.5,\n" * 200 + "1.5,2\n", "'b'.*row 202"),
    "not UTF-8": (NAMED.replace("site", "café").encode("cp1252"), "encoding: cp1252"),
    "empty": ("", "empty"),
    "header alone": ("x,y\n", "no rows"),
    "words alone": ("a,b\nc,d\n", "no column of numbers"),
    "long line": ("1," * (MAX_LINE // 2 + 1), "line 1 is longer"),
    "many columns": ("1," * 100_001, "up to 100,000"),
}


@pytest.mark.parametrize("case", SAME)
def test_gives_the_clean_points(tmp_path, case):
    content, options = SAME[case]
    assert read_points(saved(tmp_path, content), **options).points.tolist() == POINTS


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_file_and_the_cause(tmp_path, case):
    content, cause = REFUSED[case]
    with pytest.raises(InputError, match=f"points.csv: .*{cause}") as refusal:
        read_points(saved(tmp_path, content))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("0,0\n0,1\n1,0\n1,1\n", {}, 4),
        ("x\n0\n1\n2\n3\n", {}, 4),
        ("1,2\n3,4\n", {}, 2),
        (NAMED.replace("site 2", "Total"), {}, 5),
        (CLEAN + TOTALS, {"skip_last": 0}, 6),
        ("5,2\n" + ROWS, {"header": False}, 6),
    ],
)
def test_points_that_resemble_mistakes_are_kept(tmp_path, content, options, rows):
    assert len(read_points(saved(tmp_path, content), **options).points) == rows


@pytest.mark.parametrize("rows", [98, 99, 100])
def test_a_footnote_at_the_edge_of_the_sampled_rows(tmp_path, rows):
    path = saved(tmp_path, "x,y\n" + "1,2\n" * rows + "Source: us\n")
    assert len(read_points(path, skip_last=1).points) == rows


def test_totals_above_a_skipped_footnote(tmp_path):
    with pytest.raises(InputError, match=r"totals row.*skip_last: 2"):
        read_points(saved(tmp_path, CLEAN + TOTALS + "Source: us\n"), skip_last=1)


@pytest.mark.parametrize("rows", range(20, 28))
def test_a_subtotal_beyond_the_first_batch(tmp_path, monkeypatch, rows):
    monkeypatch.setattr("coreset_bench.data.passages.PASSAGE", 30)
    content = "name,x,y\n" + "a,1,2\n" * rows + f"East total,{rows},{2 * rows}\n" + "b,3,4\n"
    with pytest.raises(InputError, match=f"row {rows + 2} is a totals row"):
        read_points(saved(tmp_path, content))


def test_a_fractional_weight_after_whole_ones(tmp_path):
    content = "x,y,w\n" + "1,2,3\n" * 149 + "1,2,2.5\n"
    assert read_points(saved(tmp_path, content), weight="w").weights[149] == 2.5


def test_a_negative_weight_is_placed(tmp_path):
    with pytest.raises(InputError, match="row 3, column 'w' holds '-1'; a weight"):
        read_points(saved(tmp_path, "x,y,w\n1,2,3\n1,2,-1\n"), weight="w")


def test_a_point_is_refused_beside_decimal_commas(tmp_path):
    with pytest.raises(InputError, match="thousands"):
        read_points(saved(tmp_path, EUROPEAN + "1.200;3\n"), decimal_comma=True)


def test_batches_keep_rows_and_their_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("coreset_bench.data.passages.PASSAGE", 4)
    path = saved(tmp_path, CLEAN.replace("\n", "\n\n") + "a,b\nc,d\ne,f\n")
    assert read_points(path, skip_last=3).points.tolist() == POINTS
    frames = PointFile(path, ReadOptions(skip_last=3)).frames()
    assert [float(cell) for frame in frames for cell in frame["x"]] == [x for x, _ in POINTS]
    with pytest.raises(InputError, match="row 13, column 'x'"):
        read_points(path, skip_last=2)


def test_gzip_whole_and_cut_short(tmp_path):
    packed = gzip.compress((CLEAN + ROWS * 500).encode())
    assert len(read_points(saved(tmp_path, packed, "a.csv.gz")).points) == 2505
    with pytest.raises(InputError, match="damaged"):
        read_points(saved(tmp_path, packed[:-12], "b.csv.gz"))


@pytest.mark.parametrize(
    ("header", "options", "cause"),
    [
        ("x,y,z", {"columns": "x,q"}, "no column 'q'; the columns are 'x', 'y', 'z'"),
        ("x,y,z", {"columns": "0"}, "1 to 3"),
        ("x,y,z", {"columns": "2-9"}, "1 to 3"),
        ("x,y,z", {"columns": "x,1"}, "twice"),
        ("x,y,z", {"columns": "x,y", "weight": "y"}, "coordinate and as the weight"),
        ("x,x,y", {"columns": "x,y"}, "several columns"),
        ("0,1,2", {"columns": "1", "header": True}, r"1\.\.1"),
    ],
)
def test_columns_that_name_nothing_or_two_things(tmp_path, header, options, cause):
    with pytest.raises(InputError, match=cause):
        read_points(saved(tmp_path, f"{header}\n5,7,9\n"), **options)


@pytest.mark.parametrize(
    "options",
    [
        {"colums": "x"},
        {"skip_rows": -1},
        {"columns": []},
        {"columns": [1.5]},
        {"weight": ["a"]},
        {"separator": ";;"},
        {"encoding": "rot13"},
        {"header": "yes"},
    ],
)
def test_options_are_checked_without_a_file(options):
    with pytest.raises(InputError, match=next(iter(options))):
        check_options(options)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("id,lon,lat", None),
        ("id,Store Longitude,Store Latitude", None),
        ("id,decimalLongitude,decimalLatitude", None),
        ("id,lng,lat", "lng,lat"),
        ("id,a,b", "b,a"),
    ],
)
def test_a_sphere_takes_latitude_first(tmp_path, header, columns):
    path = saved(tmp_path, f"{header}\n1,20,50\n")
    assert read_points(path, columns=columns, space=SPHERE).points.tolist() == [[50, 20]]


@pytest.mark.parametrize("header", ["a,b,c,d", "from_lat,from_lon,to_lat,to_lon"])
def test_a_sphere_does_not_guess(tmp_path, header):
    with pytest.raises(InputError, match="LAT, LON"):
        read_points(saved(tmp_path, f"{header}\n1,2,3,4\n"), space=SPHERE)


def test_for_space_swaps_only_on_a_sphere():
    places = PointSet(np.array([[20.0, 50.0]]), None, ("longitude", "latitude"))
    swapped = for_space(places, SPHERE)
    assert (swapped.points.tolist(), swapped.columns) == ([[50, 20]], ("latitude", "longitude"))
    assert for_space(swapped, SPHERE) is swapped
    assert for_space(places, load_registry().space("linf")) is places
