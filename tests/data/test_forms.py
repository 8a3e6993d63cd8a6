"""Numbers that are no coordinates: a saved index, distances, and attributes of geometries."""

import json
import re
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coreset_bench as cb
from coreset_bench.data import read_points
from support.commands import refusal, result_of
from support.files import saved, workbook

WHOLE = [[40, 7], [12, 93], [75, 58], [31, 16]]
SHUFFLED = [2, 0, 3, 1]
TOWNS = ["Ely", "Rye", "Wells", "Looe", "Bude"]
SQUARE = np.random.default_rng(1).random((5, 5)).round(3) + 0.25
ONE_WAY = SQUARE * (1 - np.eye(5))
SYMMETRIC = ONE_WAY + ONE_WAY.T
MATRICES = {
    "symmetric": SYMMETRIC,
    "asymmetric": ONE_WAY,
    "whole numbers": (100 * ONE_WAY).astype(int),
    "zeros above": np.tril(SYMMETRIC),
    "zeros below": np.triu(SYMMETRIC),
    "empty above": np.where(np.tri(5), SYMMETRIC, np.nan),
    "empty diagonal": np.where(np.eye(5), np.nan, SYMMETRIC),
    "rounding on the diagonal": SYMMETRIC + np.diag([1e-8, 0, -2e-16, 3e-8, 0]),
    "a large diagonal": ONE_WAY + 9999 * np.eye(5),
    "a road network": SYMMETRIC * (np.eye(5, k=1) + np.eye(5, k=-1)),
}
WKB = struct.pack("<BIdd", 1, 1, 3.5, 4.5)


@pytest.mark.parametrize("names", [None, ["station"], [None, None], ["line", None]])
def test_a_pandas_index_in_parquet(tmp_path, names):
    levels = [name or f"__index_level_{at}__" for at, name in enumerate(names or [None])]
    frame = pl.DataFrame(WHOLE, ["a", "b"], orient="row")
    frame = frame.hstack([pl.Series(level, SHUFFLED) for level in levels])
    metadata = {"pandas": json.dumps({"index_columns": levels})} if names else None
    frame.write_parquet(path := tmp_path / "a.parquet", metadata=metadata)
    assert read_points(path).points.tolist() == WHOLE
    assert read_points(path, columns=levels[0]).points[:, 0].tolist() == SHUFFLED


@pytest.mark.parametrize("index", [["x", "y"], [{"kind": "range", "name": None}]])
def test_axes_stay_coordinates_whatever_the_index(tmp_path, index):
    metadata = {"pandas": json.dumps({"index_columns": index})}
    frame = pl.DataFrame(WHOLE, ["x", "y"], orient="row")
    frame.write_parquet(path := tmp_path / "a.parquet", metadata=metadata)
    assert read_points(path).points.tolist() == WHOLE


@pytest.mark.parametrize("index", [SHUFFLED, [SHUFFLED, [5, 1, 8, 3]], [0.5, 9.5, 2.5, 1.5]])
def test_a_pandas_index_in_text(tmp_path, index):
    pd.DataFrame(WHOLE, index, ["a", "b"]).to_csv(path := tmp_path / "a.csv")
    assert read_points(path).points.tolist() == WHOLE


def test_a_pandas_index_in_a_worksheet(tmp_path):
    rows = [[None, "a", "b"], *([at, *row] for at, row in zip(SHUFFLED, WHOLE, strict=True))]
    assert read_points(workbook(tmp_path / "a.xlsx", Sites=rows)).points.tolist() == WHOLE


@pytest.mark.parametrize("index", [SHUFFLED, TOWNS[:4]])
def test_the_header_of_unnamed_pandas_columns_is_no_point(tmp_path, index):
    pd.DataFrame(WHOLE, index).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(cb.InputError, match="header: true"):
        read_points(path)
    assert read_points(path, header=True).points.tolist() == WHOLE


@pytest.mark.parametrize("name", ["__index_level_0__", "__null_dask_index__", ""])
def test_a_saved_index_that_polars_has_read(tmp_path, name):
    frame = pl.DataFrame({name: [9, 0], "a": [0.0, 2.0]})
    assert cb.solve(frame, 1).centers.tolist() == [[1]]
    frame.write_parquet(path := tmp_path / "a.parquet")
    assert result_of(f"solve {path} -k 1 --out {tmp_path / 'b.parquet'}")["columns"] == ["a"]
    assert pl.read_parquet(tmp_path / "b.parquet")[name].to_list() == [9, 0]


def test_an_index_that_was_reset_twice(tmp_path):
    with pytest.raises(cb.InputError, match=r"'level_0'.*\[a\]"):
        read_points(saved(tmp_path, "level_0,index,a\n5,3,8\n2,9,4\n"))


def stored(folder, values, form):
    frame = pd.DataFrame(values, TOWNS, TOWNS)
    path = folder / f"a.{form.split()[0]}"
    if form == "npy":
        np.save(path, values)
    elif form == "parquet":
        pl.DataFrame(values, TOWNS).write_parquet(path)
    elif form == "xlsx":
        rows = frame.reset_index().astype(object).replace(np.nan, None).to_numpy().tolist()
        workbook(path, Distances=[[None, *TOWNS], *rows])
    elif form == "csv with ids":
        frame.set_axis([7, 3, 90, 4, 12]).to_csv(path, index_label="place")
    else:
        frame.to_csv(path, header=form != "csv bare", index=form == "csv")
    return path


@pytest.mark.parametrize("case", MATRICES)
@pytest.mark.parametrize(
    "form", ["csv", "csv bare", "csv with header", "csv with ids", "xlsx", "parquet", "npy"]
)
def test_a_matrix_is_named(tmp_path, case, form):
    with pytest.raises(cb.InputError, match="matrix of distances"):
        read_points(stored(tmp_path, MATRICES[case], form))


@pytest.mark.parametrize(
    "content",
    [
        ",Ely,Rye\nEly,0,8\nRye,8,0\n",
        ",Ely,Rye,Looe\nEly,2,8,9\nRye,7,3,5\nLooe,9,6,1\n",
        "11,25,32,47\n0,8,9,3\n8,0,5,4\n9,5,0,7\n3,4,7,0\n",
        "0\n8 0\n9 5 0\n3 4 7 0\n",
        "0 8 9 3\n0 5 4\n0 7\n0\n",
        "from,to,distance km\nEly,Rye,8\nEly,Looe,9\nRye,Looe,5\n",
    ],
)
def test_other_layouts_of_a_matrix(tmp_path, content):
    with pytest.raises(cb.InputError, match="matrix of distances"):
        read_points(saved(tmp_path, content))


@pytest.mark.parametrize("n", [3, 99, 100, 101, 150])
def test_a_matrix_of_any_size_and_its_hint(tmp_path, n):
    line = np.random.default_rng(0).random(n)
    np.savetxt(path := tmp_path / "a.txt", abs(line - line[:, None]))
    assert "matrix of distances" in refusal(f"solve {path} -k 1 --space haversine")
    hint = re.search("--columns .*", refusal(f"solve {path} -k 1"))[0]
    assert len(result_of(f"solve {path} -k {n} {hint}")["columns"]) == n


@pytest.mark.parametrize(
    "values",
    [
        SQUARE,
        np.eye(5),
        1 - np.eye(4),
        np.zeros((4, 4)),
        np.ones((4, 4)),
        np.tri(5, k=-1),
        [[0, 1], [1, 0]],
        [[0, 0, 0], [3, 0, 0], [3, 4, 0]],
        [[1, 2, 3], [2, 3, 4], [3, 4, 5]],
        [[0, 2, -3], [5, 0, 1], [-4, 7, 0]],
        1e6 + SQUARE,
        np.vstack([SYMMETRIC, SQUARE]),
        np.random.default_rng(0).poisson(0.05, (120, 120)),
    ],
)
def test_square_data_is_read(tmp_path, values):
    np.save(path := tmp_path / "a.npy", values)
    assert np.array_equal(read_points(path).points, values)


def test_square_data_under_axes_or_numbers_is_read(tmp_path):
    assert len(read_points(saved(tmp_path, "x,y,z\n0,8,9\n8,0,5\n9,5,0\n")).points) == 3
    pd.DataFrame(SQUARE).to_csv(path := tmp_path / "a.csv")
    assert read_points(path, header=True).points == pytest.approx(SQUARE)


@pytest.mark.parametrize(
    "shape",
    [
        "POINT M (1 2 3)",
        "<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(3.5 4.5)",
        "LINESTRING (0 0, 1 1)",
        "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)))",
        "GEOMETRYCOLLECTION (POINT (1 2))",
        '{"type": "Point", "coordinates": [3.5, 4.5]}',
        WKB.hex(),
        WKB,
        {"x": 3.5, "y": 4.5},
    ],
)
def test_attributes_do_not_stand_in_for_a_geometry(tmp_path, shape):
    frame = pl.DataFrame({"place": [None, shape], "floor area": [80, 35], "rooms": [3, 1]})
    if isinstance(shape, str):
        frame.write_csv(path := tmp_path / "a.csv")
    else:
        frame.write_parquet(path := tmp_path / "a.parquet")
    assert "'place' holds geometries" in refusal(f"solve {path} -k 1 --space haversine")
    hint = re.search("'place' holds geometries.*(--columns .*)", refusal(f"solve {path} -k 1"))[1]
    assert result_of(f"solve {path} -k 1 {hint}")["columns"] == frame.columns[1:]


def test_geoparquet_names_its_geometry(tmp_path):
    frame = pl.DataFrame({"route": [[{"x": 1.0, "y": 2.0}]], "rooms": [3]})
    metadata = {"geo": json.dumps({"columns": {"route": {"encoding": "linestring"}}})}
    frame.write_parquet(path := tmp_path / "a.parquet", metadata=metadata)
    with pytest.raises(cb.InputError, match="'route' holds geometries"):
        read_points(path)


@pytest.mark.parametrize(
    "content", ["shape,lon,lat\nPOINT (3 4),3,4\n", "name,a,b\nPoint (north),3,4\n"]
)
def test_coordinates_beside_a_geometry_or_a_name_like_one(tmp_path, content):
    assert read_points(saved(tmp_path, content)).points.tolist() == [[3, 4]]


def test_embeddings_of_an_extension_type(tmp_path):
    tensor = pl.Extension("arrow.fixed_shape_tensor", pl.Array(pl.Int64, 2), '{"shape":[2]}')
    vectors = pl.Series(WHOLE, dtype=pl.Array(pl.Int64, 2)).ext.to(tensor)
    frame = pl.DataFrame({"score": [0.5, 0.1, 0.7, 0.2], "v": vectors})
    frame.write_parquet(path := tmp_path / "a.parquet")
    assert read_points(path).points.tolist() == WHOLE
