"""GeoJSON, WKT, ARFF, VRP, Arrow, JSON Lines, .npz, folders, and tables in memory."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import coreset_bench as cb
from coreset_bench.data import PointFile, ReadOptions, read_points
from coreset_bench.registry import load_registry
from support.commands import refusal, result_of
from support.files import POINTS, saved

SPHERE = load_registry().space("haversine")
TABLE = pl.DataFrame(POINTS, ["x", "y"], orient="row")
ARFF = (
    "% a note\n@RELATION r\n@attribute 'the name' string\n@ATTRIBUTE a REAL\n"
    "@attribute b numeric\n@attribute kind {0,1}\n@data\n'Ely, \\'old\\'',1.5,2,0\n% more\n"
)
VRP = "NAME : t\nDIMENSION : 2\nNODE_COORD_SECTION\n1 3 4\n2 5 6\nDEMAND_SECTION\n2 9\n1 0\nEOF\n"


def feature(position, shape="Point", **properties):
    geometry = {"type": shape, "coordinates": position}
    return {"type": "Feature", "geometry": geometry, "properties": properties or None}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def test_geojson_with_its_properties(tmp_path):
    first = feature([20.5, 10, 300], lat=77, staff=3, tags={"a": 1})
    content = collection(first, feature([21, 11.5], staff=0.5, tags="none"))
    path = saved(tmp_path, content, "a.geojson")
    assert read_points(path).points.tolist() == [[20.5, 10], [21, 11.5]]
    file = PointFile(path, ReadOptions(weight="staff"), SPHERE)
    assert file.load().points.tolist() == [[10, 20.5], [11.5, 21]]
    assert file.load().weights.tolist() == [3, 0.5]
    assert pl.concat(file.frames()).select(file.left_out).to_dict(as_series=False) == {
        "altitude": [300, None],
        "lat": [77, None],
        "tags": ['{"a": 1}', "none"],
    }


def test_projected_geojson_is_not_on_the_globe(tmp_path):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::27700"}}
    path = saved(tmp_path, collection(feature([5, 6]), crs=crs), "a.json")
    assert read_points(path).columns == ("x", "y")
    with pytest.raises(cb.InputError, match="not latitude and longitude"):
        read_points(path, space=SPHERE)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_wkt_points(tmp_path, suffix):
    shapes = ["POINT (20.5 10)", "SRID=4326;Point(-21 1e1)"]
    frame = pl.DataFrame({"place": shapes, "staff": [3, 4], "rent": [900, 400]})
    getattr(frame, f"write_{suffix}")(path := tmp_path / f"a.{suffix}")
    found = read_points(path, weight="staff", space=SPHERE)
    assert (found.points.tolist(), found.weights.tolist()) == ([[10, 20.5], [10, -21]], [3, 4])
    assert read_points(path, columns="rent").points.tolist() == [[900], [400]]
    result_of(f"solve {path} -k 1 --out {tmp_path / 'out.parquet'}")
    written = pl.read_parquet(tmp_path / "out.parquet").select("place", "x", "y")
    assert written.rows() == [(shapes[0], 20.5, 10), (shapes[1], -21, 10)]


@pytest.mark.parametrize(
    ("name", "content", "options", "points"),
    [
        ("a.csv", "wkt\nPOINT Z (1 2 3)\n", {}, [[1, 2, 3]]),
        ("a.csv", "POINT (1 2),Ely\nPOINT (3 4),Rye\n", {}, [[1, 2], [3, 4]]),
        ("a.arff", ARFF + '"b c", 3, 4.5, 1\n', {}, [[1.5, 2], [3, 4.5]]),
        ("a.arff", "@relation r\n@data\n1,2\n", {"skip_rows": 2}, [[1, 2]]),
        ("a.vrp", VRP, {}, [[3, 4], [5, 6]]),
        ("a.vrp", VRP, {"columns": "node,demand"}, [[1, 0], [2, 9]]),
        ("[a].jsonl", '{"x":1,"y":2}\n' * 150 + '{"y":4,"x":0.5}', {}, [[1, 2]] * 150 + [[0.5, 4]]),
        ("a.ndjson", '{"id":7,"v":[1,2.5]}\r\n\r\n{"id":8,"v":[3,4]}', {}, [[1, 2.5], [3, 4]]),
    ],
)
def test_formats_of_text(tmp_path, name, content, options, points):
    assert read_points(saved(tmp_path, content, name), **options).points.tolist() == points


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.geojson", collection(feature([1, 2]), feature([[1, 2]], "LineString")), "2 is a 'Line"),
        ("a.geojson", collection({"type": "Feature", "geometry": None}), "1 has no position"),
        ("a.geojson", collection(feature([True, 2])), "not two numbers"),
        ("a.geojson", collection(feature([1, 2]))[:-3], "not JSON"),
        ("a.csv", "wkt,n\nPOINT (1 2),3\nPOINT EMPTY,4\n", "row 3, column 'wkt' holds 'POINT E"),
        ("a.csv", "wkt,n\nPOINT (1 2),3\nPOINT (1 2 3),4\n", "row 3.*2 numbers"),
        ("a.arff", ARFF + "b,?,4,1\n", "row 10, column 'a' holds '\\?'"),
        ("a.arff", ARFF + "b,3,5,4,1\n", "line 10 has 5 values for 4"),
        ("a.arff", ARFF + "{1 3, 2 4}\n", "sparse"),
        ("a.jsonl", '{"x":1,"y":2}\n{"x":3}\n', "row 2, column 'y' is empty"),
        ("a.jsonl", '{"s":0.5,"v":[1.5,2]}\n{"s":0.7,"v":[3,"n/a"]}\n', "row 2, column 'v'"),
        ("a.jsonl", "[1, 2]\n", "an object on each line"),
        ("a.jsonl", '{"x":1}\n\n{"x":NaN}\n', "line 3, .*NaN"),
        ("a.arrow", "x,y\n1,2\n", "not an Arrow IPC file"),
        ("a.npz", "x,y\n1,2\n", "not a .npz file"),
    ],
)
def test_refusals(tmp_path, name, content, cause):
    with pytest.raises(cb.InputError, match=cause):
        read_points(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.parquet.gzip", lambda path: TABLE.write_parquet(path, compression="gzip")),
        ("a.feather", lambda path: TABLE.write_ipc(path, compression="lz4")),
        ("a.arrow", TABLE.write_ipc_stream),
        ("a.npz", lambda path: np.savez_compressed(path, sites=POINTS)),
    ],
)
def test_binary_formats(tmp_path, name, write):
    write(tmp_path / name)
    assert read_points(tmp_path / name).points.tolist() == POINTS


def test_an_npz_of_several_arrays(tmp_path):
    np.savez(path := tmp_path / "a.npz", X=POINTS, y=range(5))
    with pytest.raises(cb.InputError, match=r"2 arrays \('X', 'y'\)"):
        read_points(path)
    sparse.save_npz(path, sparse.csr_array(POINTS))
    with pytest.raises(cb.InputError, match="sparse matrix"):
        read_points(path)


def test_a_folder_of_parts(tmp_path):
    for zone, rows in (("a", TABLE[:2]), ("b", TABLE[2:])):
        rows.write_parquet(tmp_path / f"zone={zone}" / "part-0.snappy.parquet", mkdir=True)
    saved(tmp_path, "", "_SUCCESS")
    saved(tmp_path, "sum", ".part-0.crc")
    file = PointFile(tmp_path, ReadOptions())
    assert (file.load().points.tolist(), file.notes) == (POINTS, ["Skipped '_SUCCESS'"])
    assert pl.concat(file.frames())["zone"].to_list() == list("aabbb")
    assert "become an input" in refusal(f"solve {tmp_path} -k 1 --out {tmp_path / 'out.parquet'}")
    saved(tmp_path, "x,y\n1,2\n", "more.csv")
    with pytest.raises(cb.InputError, match=r"'more\.csv', which is not Parquet.*\*\.parquet"):
        read_points(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(cb.InputError, match="stale"):
        read_points(tmp_path)


class ArrowTable:
    """What pyarrow's Table offers to other libraries."""

    def __init__(self, frame):
        self.column_names, self.__arrow_c_stream__ = frame.columns, frame.__arrow_c_stream__


@pytest.mark.parametrize(
    "table",
    [
        ArrowTable(pl.DataFrame({"v": POINTS})),
        pd.Series(map(np.array, POINTS), index=[9, 8, 7, 6, 5]),
        pl.Series(POINTS),
    ],
)
def test_tables_in_memory(table):
    assert sorted(cb.solve(table, 5, algorithm="gonzalez").centers.tolist()) == sorted(POINTS)


def test_a_sparse_matrix_is_named():
    with pytest.raises(cb.InputError, match=r"sparse matrix.*toarray"):
        cb.solve(sparse.csr_array(POINTS), 1)
