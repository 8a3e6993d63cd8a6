"""Parquet, .npy, xlsx and TSPLIB, globs, and files too large to hold."""

from datetime import date
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from coreset_bench import InputError
from coreset_bench.data import read_points
from coreset_bench.registry import load_registry
from support.files import CLEAN, POINTS, saved, workbook

TSP = "NAME : t\nCOMMENT : a: b\nDIMENSION: 2\nEDGE_WEIGHT_TYPE : {}\nNODE_COORD_SECTION \n{}"


def parquet(path, **columns):
    pl.DataFrame(columns).write_parquet(path)
    return path


def test_parquet_columns_of_several_types(tmp_path):
    columns = {"^x$": [1, 2], "*": [Decimal("0.5"), Decimal("1.25")], "c": [" 3", "4e1"]}
    path = parquet(tmp_path / "a[1].parquet", name=["p", "q"], on=[date.today()] * 2, **columns)
    parquet(tmp_path / "a1.parquet", x=[9.0])
    assert read_points(path).points.tolist() == [[1, 0.5, 3], [2, 1.25, 40]]


@pytest.mark.parametrize("dtype", [pl.List(pl.Float32), pl.Array(pl.Float32, 2)])
def test_embeddings_in_a_glob_keep_their_order_and_precision(tmp_path, dtype):
    for name, rows in (("2", POINTS[3:]), ("0", []), ("1", POINTS[:3])):
        ids = pl.Series(range(len(rows)), dtype=pl.Int64)
        parquet(tmp_path / f"{name}.parquet", id=ids, vector=pl.Series(rows, dtype=dtype))
    points = read_points(tmp_path / "*.parquet").points
    assert (points.tolist(), points.dtype) == (POINTS, np.float32)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"x": [1.0, 2.0], "y": [1, None]}, "row 2, column 'y' is empty"),
        ({"x": [1.0, np.nan]}, "row 2, column 'x' holds 'nan'"),
        ({"x": ["1", "n/a"]}, "row 2, column 'x' holds 'n/a'"),
        ({"v": [[1.0, 2.0], [3.0], [4.0, 5.0, 6.0]]}, "row 2, column 'v' holds 1 number"),
        ({"v": [[1.0], None]}, "row 2, column 'v' is empty"),
        ({"v": [[1.0, 2.0], [3.0, None]]}, "row 2, column 'v' holds 'nan'"),
        ({"v": [[1.0]], "u": [[2.0]]}, r"columns: \[v\]"),
        ({"id": [5, 3], "a": [1.0, 2.0]}, r"columns: \[a\]"),
    ],
)
def test_parquet_refusals(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        read_points(parquet(tmp_path / "a.parquet", **columns))


@pytest.mark.parametrize("second", [{"u": [[1.0, 2.0]]}, {"v": [[1.0]]}])
def test_a_glob_of_unlike_files_is_refused(tmp_path, second):
    parquet(tmp_path / "a.parquet", v=[[1.0, 2.0]])
    parquet(tmp_path / "b.parquet", **second)
    with pytest.raises(InputError, match=r"b\.parquet: its"):
        read_points(tmp_path / "*.parquet")


def test_each_file_of_a_glob_has_its_own_header(tmp_path):
    for name in ("a.csv", "b.csv"):
        saved(tmp_path, CLEAN, name)
    assert read_points(tmp_path / "*.csv").points.tolist() == POINTS * 2


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", "u1", "i8"])
@pytest.mark.parametrize("order", "CF")
def test_npy(tmp_path, dtype, order):
    np.save(path := tmp_path / "a.npy", np.array([[0, 255, 1], [7, 3, 2]], dtype, order=order))
    assert read_points(path).points.tolist() == [[0, 255, 1], [7, 3, 2]]
    found = read_points(path, columns="2,1", weight=3)
    assert (found.points.tolist(), found.weights.tolist()) == ([[255, 0], [3, 7]], [1, 2])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[1.0, np.inf]]), "row 1, column 2"),
        (np.array([{}], object), "not a .npy file of numbers"),
        (np.ones((2, 2, 2)), "shape"),
        (np.ones(2, complex), "complex"),
        (np.ones((0, 2)), "no rows"),
    ],
)
def test_npy_refusals(tmp_path, array, cause):
    np.save(path := tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        read_points(path)


def test_many_points_are_spilled_and_mapped(tmp_path, monkeypatch):
    monkeypatch.setattr("coreset_bench.kernels.spill.SPILL_BYTES", 100)
    values = np.random.default_rng(0).random((500, 3))
    path = parquet(tmp_path / "a.parquet", **dict(zip("xyw", values.T, strict=True)))
    found = read_points(path, weight="w")
    assert isinstance(found.points, np.memmap)
    assert np.array_equal(np.column_stack([found.points, found.weights]), values)


def test_a_worksheet_keeps_every_digit(tmp_path):
    rows = [[], [None, "x", "y"], [None, 1.234567890123e-12, "7.5"], [], [None, 2, 1e15]]
    path = workbook(tmp_path / "a.xlsx", Empty=[], Sites=rows)
    assert read_points(path).points.tolist() == [[1.234567890123e-12, 7.5], [2, 1e15]]
    assert read_points(path, columns="3").points.tolist() == [[7.5], [1e15]]


@pytest.mark.parametrize("cell", [True, date(2024, 1, 2), "n/a", None])
def test_a_worksheet_cell_that_is_no_number(tmp_path, cell):
    path = workbook(tmp_path / "a.xlsx", Sites=[[], ["x", "y"], *POINTS, [1, cell]])
    with pytest.raises(InputError, match="row 8, column 'y'"):
        read_points(path)


def test_several_worksheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["Hello"]], Sites=[["Title"], ["x", "y"], *POINTS])
    with pytest.raises(InputError, match="'Notes', 'Sites' all hold cells"):
        read_points(path)
    for sheet in ("sites", 2):
        assert read_points(path, sheet=sheet, skip_rows=1).points.tolist() == POINTS


@pytest.mark.parametrize("end", ["", "EOF\n", "\nEOF \n\n", "DEMAND_SECTION\n1 5\n2 6\n"])
def test_tsplib_sections_end_in_several_ways(tmp_path, end):
    path = saved(tmp_path, TSP.format("EUC_3D", f" 1 1e2 2 3\n2\t4 5 6\n{end}"), "a.tsp")
    assert read_points(path).points.tolist() == [[100, 2, 3], [4, 5, 6]]


def test_tsplib_minutes_become_degrees_on_a_sphere_alone(tmp_path):
    path = saved(tmp_path, TSP.format("GEO", "1 37.54 -25.30\n2 0 0\n"), "a.tsp")
    assert read_points(path).points[0].tolist() == [37.54, -25.3]
    sphere = load_registry().space("haversine")
    assert read_points(path, space=sphere).points[0] == pytest.approx([37.9, -25.5])


def test_a_tsplib_file_cut_short(tmp_path):
    with pytest.raises(InputError, match="DIMENSION is '2', but it lists 1"):
        read_points(saved(tmp_path, TSP.format("EUC_2D", "1 2 3\n"), "a.tsp"))


@pytest.mark.parametrize(
    ("name", "cause"), [("none.csv", "no such file"), (".", "give a glob"), ("a.json", "not read")]
)
def test_paths_that_hold_no_table(tmp_path, name, cause):
    saved(tmp_path, "[]", "a.json")
    with pytest.raises(InputError, match=cause):
        read_points(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("cities.csv.gz", {"columns": "longitude,latitude", "weight": "population"}, (234908, 2)),
        ("bunny.xyz", {}, (35947, 3)),
        ("kddcup.data_10_percent.gz", {"columns": "1,5-41"}, (494021, 38)),
        ("Skin_NonSkin.txt", {"columns": "1-3"}, (245057, 3)),
        ("urbanGB_L_10.csv", {"columns": "1-2"}, (100000, 2)),
        ("HTRU2_L.csv", {"columns": "1-8"}, (17898, 8)),
        ("covtype_sample.csv", {"columns": "1-54"}, (15000, 54)),
        ("mnist_5k.csv.gz", {"columns": "1-784"}, (5000, 784)),
        ("iris.txt", {"skip_rows": 1}, (150, 4)),
        ("letter.txt", {"skip_rows": 1}, (20000, 16)),
        ("ruspini.txt", {"skip_rows": 1}, (75, 2)),
    ],
)
def test_real_files_open_and_their_labels_are_noticed(shared_data, name, options, shape):
    assert read_points(shared_data / name, **options).points.shape == shape
    if options and not name.startswith("kdd"):  # Its label is text.
        with pytest.raises(InputError, match=next(iter(options))):
            read_points(shared_data / name)


def test_real_tsplib_files(shared_data):
    for path in (shared_data / "tsplib").glob("*.tsp"):
        if path.stem == "gr17":
            with pytest.raises(InputError, match="only a matrix of distances"):
                read_points(path)
        else:
            nodes = int("".join(filter(str.isdigit, path.stem)))
            assert read_points(path).points.shape == (nodes, 2)
