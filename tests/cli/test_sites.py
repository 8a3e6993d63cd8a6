"""The commands on sites, matrices and graphs."""

from pathlib import Path

import polars as pl
import pytest

import coreset_bench as cb
from support.commands import printed, refusal, result_of

FILES = {
    "towns.csv": "town,x,y,people|Ash,0,0,10|Box,2,0,30|Cam,10,0,5|Dee,13,0,5",
    "depots.csv": "y,x,depot,rent|0,30,far,1|0,11,=east,2|0,1,west,3",
    "times.csv": "town,people,west,east,far|Ash,10,1,11,|Box,30,1,9,|Cam,5,9,1,20|Dee,5,,2,17",
    "roads.csv": "from,to,km|Ash,Box,2|Box,Cam,8|Cam,Dee,3|Isle,Rock,1",
    "homes.csv": "node,people|Ash,10|Box,30|Cam,5|Dee,5",
    "old.csv": "depot|west",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text.replace("|", "\n"))


def test_sites_keep_their_own_cells():
    line = "solve towns.csv -k 2 --sites depots.csv --weight people --objective sum"
    assert "Cost: 55," in printed(f"{line} --centers-out c.csv --out o.csv --certificate p.npz")
    assert pl.read_csv("c.csv").select("depot", "rent", "x", "load").rows() == [
        ("west", 3, 1, 40),
        ("'=east", 2, 11, 10),
    ]
    assert pl.read_csv("o.csv")["site"].to_list() == ["west", "west", "'=east", "'=east"]
    found = result_of(line)
    assert (found["indices"], found["names"]) == ([2, 1], ["west", "=east"])
    assert "these centres are optimal" in printed("verify p.npz towns.csv --sites depots.csv")
    assert "with sites, and none are given" in refusal("verify p.npz towns.csv")
    assert "is an input" in refusal(f"{line} --out depots.csv")


def test_coverage_is_given_as_a_share():
    line = "solve times.csv --space matrix --weight people -k 1 --radius 1"
    assert "So 80% is covered. This is optimal" in printed(f"{line} --out o.csv")
    assert pl.read_csv("o.csv").row(3) == ("Dee", 5, None, None, True, None)
    found = result_of(line)
    assert (found["cost"], found["covered_share"], found["share_bound"]) == (10, 0.8, 0.8)


def test_a_matrix_takes_fixed_sites_by_name_and_labels_new_rows():
    printed(
        "solve times.csv --space matrix --weight people -k 1 --fixed old.csv --centers-out c.csv"
    )
    assert pl.read_csv("c.csv").select("site", "new").rows() == [("east", True), ("west", False)]
    Path("new.csv").write_text("town,far,east,west\nElm,1,5,4\nFen,2,,\n")
    assert "No centre reaches 1 row" in printed("assign new.csv --to c.csv --out a.csv")
    assert pl.read_csv("a.csv")["center_site"].to_list() == ["west", None]
    assert result_of("assign new.csv --to c.csv")["distances"] == [4, None]


def test_a_graph_serves_the_rows_that_a_file_names():
    line = "solve roads.csv --space graph -k 1 --objective sum"
    found = result_of(f"{line} --rows homes.csv --weight people --certificate p.npz")
    assert (found["names"], found["cost"]) == (["Box"], 115)
    assert "are optimal" in printed("verify p.npz roads.csv --rows homes.csv")
    assert "no site reaches 'Isle', nor 1 more" in refusal(f"{line} --sites homes.csv")
    assert "--rows FILE" in refusal(f"{line} --weight km")
    assert "needs coordinates" in refusal(f"{line} --plot p.png")


def test_assign_remembers_that_a_graph_is_directed():
    found = result_of("solve roads.csv --space graph --directed -k 2 --centers-out c.csv")
    assert (found["names"], found["cost"]) == (["Dee", "Rock"], 13)
    Path("back.csv").write_text("from,to,km\nDee,Ash,1\nAsh,Rock,7\n")
    assert result_of("assign back.csv --to c.csv")["distances"] == [0, 7, 0]


def test_a_matrix_is_reduced_to_its_own_rows():
    printed("reduce times.csv --space matrix --weight people -k 1 --size 2 --out r.csv")
    assert pl.read_csv("r.csv")["weight"].sum() == pytest.approx(50)


@pytest.mark.parametrize(
    ("dataset", "space", "optima"),
    [
        ("{file: towns.csv, weight: people, sites: depots.csv}", "euclidean", [2, 55, 5]),
        ("{file: times.csv, weight: people}", "matrix", [2, 55, 5]),
        (
            "{file: roads.csv, weight: people, rows: {file: homes.csv, columns: node}}",
            "graph",
            [3, 35, 10],
        ),
    ],
)
def test_a_sweep_is_scored_against_a_certified_optimum(dataset, space, optima):
    Path("s.yaml").write_text(
        f"datasets: [{dataset}]\nspaces: {space}\nk: 2\n"
        "objective: [max, sum, {name: coverage, radius: 1}]\n"
        "algorithms: [exact, bicriteria_centered, {name: uniform, size: 4}]"
    )
    rows = cb.run("s.yaml", out="out", in_process=True)
    assert set(rows["status"]) == {"ok"}
    assert set(rows["centers"]) == {"sites"}
    best = rows.filter(algorithm="exact")
    assert best["opt_lower"].to_list() == best["cost"].to_list() == optima
    assert "verified in whole for 3 of 3" in printed("verify out")
