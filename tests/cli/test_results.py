"""What can be done with an answer: its centres' file, `assign`, GeoJSON and the picture."""

import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import coreset_bench as cb
from support.commands import printed, refusal, result_of

TOWNS = """\
code,town,lon,lat,demand
007,=Ely,0.26,52.4,2
010,Bath,-2.36,51.38,9
011,Wells,-2.65,51.21,1
020,York,-1.08,53.96,20
021,Ripon,-1.52,54.14,2
"""
SOLVE = "solve towns.csv --space haversine --weight demand --objective sum"
MEDOIDS = f"{SOLVE} -k 2 --centers points --fixed depots.csv"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("towns.csv").write_text(TOWNS)
    Path("depots.csv").write_text("town,lat,lon,since\nCambridge,52.2,0.12,1998\n")
    Path("new.csv").write_text("who,lat,lon\nAnn,54,-1\nBo,52,0\nCy,51,-3\n")


def km(one, other):
    return float(cb.nearest([one], [other], "haversine")[0][0])


def test_centres_keep_their_own_cells():
    printed(f"{MEDOIDS} --centers-out centres.csv")
    found = pl.read_csv("centres.csv", schema_overrides={"code": pl.String}).sort("load")
    assert found.select("code", "town", "lat", "lon", "since", "new", "load").rows() == [
        (None, "Cambridge", 52.2, 0.12, 1998, False, 2),
        ("010", "Bath", 51.38, -2.36, None, True, 10),
        ("020", "York", 53.96, -1.08, None, True, 22),
    ]
    assert found["radius"][0] == pytest.approx(km([52.4, 0.26], [52.2, 0.12]))


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "geojson"])
@pytest.mark.parametrize("line", [MEDOIDS, f"{SOLVE} -k 2"])
def test_assign_repeats_what_solve_found_in_its_space(form, line):
    solved = result_of(f"{line} --centers-out centres.{form}")
    again = result_of(f"assign towns.csv --to centres.{form}")
    assert (again["space"], again["labels"]) == ("haversine", solved["labels"])
    assert np.dot(again["distances"], [2, 9, 1, 20, 2]) == pytest.approx(solved["cost"])
    assert solved["mean_cost"] == pytest.approx(solved["cost"] / 34)


def test_assign_names_the_centres_even_if_one_was_struck_out():
    printed(f"{MEDOIDS} --centers-out centres.csv")
    centres = pl.read_csv("centres.csv")
    centres.filter(pl.col("town") != "Bath").write_csv("fewer.csv")
    assert "In haversine, a row is" in printed("assign new.csv --to fewer.csv --out out.csv")
    found, numbers = pl.read_csv("out.csv"), dict(centres["town", "center"].rows())
    assert found["center_town"].to_list() == ["York", "Cambridge", "Cambridge"]
    assert found["center"].to_list() == [numbers[town] for town in found["center_town"]]
    assert found["distance"][0] == pytest.approx(km([54, -1], [53.96, -1.08]))


def test_centres_that_were_written_can_be_kept_and_added_to():
    printed(f"{SOLVE} -k 1 --centers points --centers-out first.csv")
    printed(f"{SOLVE} -k 1 --centers points --fixed first.csv --centers-out both.csv")
    found = pl.read_csv("both.csv")
    assert found["town", "new", "load"].rows() == [("Bath", True, 10), ("York", False, 24)]


@pytest.mark.parametrize("name", ["rows.npy", "rows.parquet"])
def test_embeddings(name):
    rows = np.random.default_rng(0).normal(size=(40, 6))
    np.save("rows.npy", rows)
    pl.DataFrame({"vector": rows}).write_parquet("rows.parquet")
    solved = result_of(
        f"solve {name} -k 3 --space cosine --algorithm kmeans --centers-out c.parquet"
    )
    assert result_of(f"assign {name} --to c.parquet")["labels"] == solved["labels"]


def test_decimal_commas_and_a_name_that_is_taken():
    Path("eu.csv").write_text("space;x;y\na;0,5;0\nb;1,5;0\nc;9;1\n")
    options = "--decimal-comma --space linf"
    solved = result_of(f"solve eu.csv -k 2 --centers points {options} --centers-out c.csv")
    again = result_of("assign eu.csv --to c.csv --decimal-comma")
    assert (again["space"], again["labels"]) == ("linf", solved["labels"])


def test_geojson_has_the_longitude_first_and_every_cell():
    printed(f"{SOLVE} -k 5 --out rows.geojson")
    collection = json.loads(Path("rows.geojson").read_text())
    first, *others = collection["features"]
    assert (collection["type"], first["type"], len(others)) == ("FeatureCollection", "Feature", 4)
    assert first["geometry"] == {"type": "Point", "coordinates": [0.26, 52.4]}
    assert first["properties"].items() >= {"code": "007", "town": "=Ely", "demand": 2}.items()


def test_a_sum_is_shown_as_a_mean():
    Path("line.csv").write_text("x,w\n0,3\n8,1\n")
    text = printed("solve line.csv -k 1 --weight w --objective sum")
    assert "That is a mean of 2 for each unit of weight." in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SOLVE} -k 2 --out a.csv --centers-out ./a.csv", "two outputs"),
        (f"{MEDOIDS} --centers-out depots.csv", "is an input"),
        (f"{SOLVE} -k 1..2 --centers-out a.csv", "a single k"),
        (f"{SOLVE} -k 2 --witness", "needs --plot"),
        ("solve towns.csv -k 2 --columns demand --out a.geojson", "a latitude and a longitude"),
        ("assign new.csv --to depots.csv --space haversine", "a place to go"),
        ("assign new.csv --to depots.csv --space haversine --out depots.csv", "is an input"),
        ("assign new.csv --to absent.csv --json", "--to "),
    ],
)
def test_refusals(line, cause):
    assert cause in refusal(line)


def drawn(line):
    printed(f"{line} --plot plot.svg")
    svg = ET.parse("plot.svg")
    layers = [g for g in svg.iter(f"{SVG}g") if "role-mark" in g.get("class", "")]
    return [mark for layer in layers for mark in layer], {t.text for t in svg.iter(f"{SVG}text")}


def numbers(text):
    return np.array(re.findall(r"-?[\d.]+", text), float)


@pytest.mark.parametrize("space", ["haversine", "euclidean"])
def test_the_picture(space):
    marks, texts = drawn(f"{MEDOIDS} --columns lat,lon --space {space}")
    assert texts >= {"York", "Bath", "Cambridge", "new centres", "existing centres"}
    ely, bath, wells, york, ripon = rows = [m for m in marks if m.get("opacity") == "0.75"]
    assert bath.get("fill") == wells.get("fill") != york.get("fill") == ripon.get("fill")
    assert len({mark.get("fill") for mark in rows}) == 3
    areas = np.array([numbers(mark.get("d"))[0] ** 2 for mark in rows])
    assert areas / areas[0] == pytest.approx([1, 4.5, 0.5, 10, 1], rel=0.02)
    [bar] = [mark for mark in marks if mark.tag == f"{SVG}line"]
    [length] = [mark.text for mark in marks if mark.text and mark.text[0].isdigit()]
    pixels = np.hypot(*numbers(york.get("transform")) - numbers(ely.get("transform")))
    apart = cb.nearest([[53.96, -1.08]], [[52.4, 0.26]], space)[0][0]
    assert numbers(length)[0] / float(bar.get("x2")) == pytest.approx(apart / pixels, rel=0.01)


def test_witnesses_are_drawn_only_when_asked_for():
    line = "solve towns.csv -k 2 --space haversine --gamma 0.8"
    assert {"outliers", "witness points"} & drawn(line)[1] == {"outliers"}
    assert "witness points" in drawn(f"{line} --witness")[1]
