import csv
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from python_calamine import load_workbook

from coreset_bench import InputError
from coreset_bench.data import writing
from support.commands import invoke, printed, refusal, result_of
from support.files import workbook

SITES = """\
id,name,x,y,demand
007,=1+1,0.0,0,1
12345678901234567890,"b, c",2.50,0,3
1e5,-,10,0,1
0x1F,,14,-0.0,1
"""
SOLVE = "solve sites.csv --columns x,y"
PLUGIN = """
from coreset_bench import Algorithm, Centers, hookimpl
from coreset_bench.optimum import Bracket

def first_rows(problem, rng, *, extra: int = 0, stop: bool = False):
    rows = problem.points[: problem.k + extra]
    if stop:
        return Centers.of(Bracket(problem, rows, 1.0, problem.cost(rows), ending="interrupted"))
    return Centers(rows, lower_bound=1.0)

@hookimpl
def coreset_bench_algorithms():
    return [Algorithm("first_rows", first_rows)]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sites.csv").write_text(SITES)


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    (plugin := tmp_path_factory.mktemp("plugin") / "solve_draft.py").write_text(PLUGIN)
    return f"{SOLVE} --plugin {plugin} --algorithm first_rows"


def sheet(path):
    return load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_plain_words():
    text = printed(f"{SOLVE} -k 2")
    assert "sites.csv: 4 rows Coordinates: x, y Not used: id, name, demand" in text
    assert "1.25 0 2 1.25" in text
    assert "Cost: 2, the largest distance" in text
    assert "This is optimal" in text


def test_json_has_the_solutions_names():
    result = result_of(f"{SOLVE} -k 2 --weight demand")
    assert (result["cost"], result["lower_bound"]) == pytest.approx((2, 2))
    assert result["labels"] in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert sorted(result["loads"]) == [2, 4]
    assert {2, 3} <= set(result["witness"])


def test_centres_on_rows_are_named():
    assert "0 b, c 2.5 0" in printed(f"{SOLVE} -k 1 --centers points --objective sum --weight 5")


def test_cost_against_k():
    results = result_of(f"{SOLVE} -k 1..4")
    assert [result["cost"] for result in results] == pytest.approx([7, 2, 1.25, 0])
    assert "3 1.25 1.25 0 (optimal)" in printed(f"{SOLVE} -k 1..4")


def test_radius():
    assert "It takes 3 centres to cover every row within 1.5, and no fewer can" in printed(
        f"{SOLVE} --radius 1.5"
    )


@pytest.mark.parametrize("fixed", ["name,Y,X\nold,0,1\n", "1,0\n"])
def test_fixed_centres_are_matched_by_name(fixed):
    Path("old.csv").write_text(fixed)
    result = result_of(f"{SOLVE} -k 1 --fixed old.csv")
    assert result["centers"] == [pytest.approx([12, 0]), [1, 0]]
    assert "is an input" in refusal(f"{SOLVE} -k 1 --fixed old.csv --out old.csv")


def test_fixed_centres_under_other_names_need_a_word():
    Path("old.csv").write_text("north,east\n0,1\n")
    assert "--fixed-columns" in refusal(f"{SOLVE} -k 1 --fixed old.csv")
    result = result_of(f"{SOLVE} -k 1 --fixed old.csv --fixed-columns east,north")
    assert result["centers"][1] == [1, 0]


def test_the_gap_is_rounded_up_and_extra_centres_are_owned_up_to(drafted):
    assert "at most 1,050% above the best possible" in printed(f"{drafted} -k 2")
    assert "uses 3 centres, not 2" in printed(f"{drafted} -k 2 --param extra=1")


def test_an_invalid_answer_is_one_line(drafted):
    result = invoke(f"{drafted} -k 2 --param extra=-2")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "answer is invalid" in result.stderr


def test_an_interrupted_search_keeps_its_answer(drafted):
    result = invoke(f"{drafted} -k 2 --param stop=true --out out.csv")
    assert result.exit_code == 130
    assert "interrupted" in result.stdout
    assert len(pl.read_csv("out.csv", infer_schema=False)) == 4


def test_csv_out_keeps_the_cells_and_defuses_formulas(monkeypatch):
    monkeypatch.setattr("coreset_bench.data.passages.PASSAGE", 5)
    printed(f"{SOLVE} -k 1 --gamma 0.5 --out out.csv")
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert [row[:5] for row in (header, *rows)] == list(
        csv.reader(SITES.replace("=1", "'=1").splitlines())
    )
    assert header[5:] == ["center", "distance", "outlier"]
    assert [float(row[6]) for row in rows] == pytest.approx([1.25, 1.25, 8.75, 12.75])
    assert [row[7] for row in rows] == ["false", "false", "true", "true"]


def test_headings_stay_text_too():
    Path("sites.csv").write_text("=A1,^.*$,*,@y\nfar,near,-1,2\n")
    for name in ("out.csv", "out.parquet"):
        printed(f"solve sites.csv --columns 3,4 -k 1 --out {name}")
    assert Path("out.csv").read_text().startswith("'=A1,^.*$,*,'@y,center")
    assert pl.read_parquet("out.parquet").row(0)[:4] == ("far", "near", -1, 2)


def test_out_keeps_a_european_dialect_and_the_users_column_names():
    Path("sites.csv").write_text("distance;x;y\nfar;-0,5;0\nnear;0,5;0\n")
    printed(f"{SOLVE} -k 1 --decimal-comma --out out.csv")
    assert Path("out.csv").read_text().splitlines()[:2] == [
        "distance;x;y;solve_center;solve_distance;solve_outlier",
        "far;-0,5;0;0;0,5;false",
    ]


def test_text_stays_text_in_a_workbook_and_in_parquet():
    printed(f"{SOLVE} -k 1 --out out.xlsx")
    assert [row[:5] for row in sheet("out.xlsx")[1:4]] == [
        ["007", "=1+1", 0, 0, 1],
        ["12345678901234567890", "b, c", 2.5, 0, 3],
        ["1e5", "-", 10, 0, 1],
    ]
    printed(f"{SOLVE} -k 1 --out out.parquet")
    assert pl.read_parquet("out.parquet").row(0)[:4] == ("007", "=1+1", 0.0, 0.0)


def test_a_workbook_keeps_its_types():
    rows = [["zip", "opened", "lon", "lat"], ["90210", date(2020, 1, 2), 179.5, 0]]
    rows.append(["01234", date(2021, 3, 4), -179.5, 0])
    workbook("sites.xlsx", Sites=rows)
    assert "55.597" in printed("solve sites.xlsx -k 1 --space haversine --out out.xlsx")
    assert [row[:4] for row in sheet("out.xlsx")] == rows


def test_long_ids_of_parquet_keep_their_digits_in_a_workbook():
    pl.DataFrame({"id": [2**60 + 1], "x": [1.0], "y": [2.0]}).write_parquet("sites.parquet")
    printed("solve sites.parquet --columns x,y -k 1 --out out.xlsx")
    assert sheet("out.xlsx")[1][0] == str(2**60 + 1)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_overwritten(link):
    link(Path("other.csv"), "sites.csv")
    for out in ("./sites.csv", "other.csv"):
        assert "is an input" in refusal(f"{SOLVE} -k 1 --out {out}")
    assert Path("sites.csv").read_text() == SITES


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_failed_write_leaves_the_old_file(monkeypatch, name):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing.os, "fsync", full_disk)
    Path(name).write_text("old")
    assert "No space" in refusal(f"{SOLVE} -k 1 --out {name}")
    assert Path(name).read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {name, "sites.csv"}


def test_plot():
    printed(f"{SOLVE} -k 2 --plot answer.svg")
    assert "sites.csv: 2 centres" in Path("answer.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "-k, the number of centres, or --radius"),
        ("-k 0", "k must be in [1, 1000000], not 0"),
        ("-k 2000000", "k must be in [1, 1000000]"),
        ("-k 5..2", "must run upwards"),
        ("-k 1..2 --out out.csv", "single k"),
        ("-k 1 --gamma 1.5", "gamma must be in (0, 1], not 1.5"),
        ("-k 1 --space haversin", "did you mean 'haversine'"),
        ("-k 1 --space weighted", "--weight COLUMN"),
        ("-k 1 --param eps", "NAME=VALUE"),
        ("-k 1 --out out.doc", ".csv"),
        ("-k 1 --out nowhere/out.csv", "existing folder"),
        ("-k 1 --plot out.doc", ".svg"),
        ("-k 1 --columns x,name", "row 2, column 'name'"),
    ],
)
def test_refusals(options, cause):
    assert cause in refusal(f"{SOLVE} {options}")


def test_an_id_is_not_taken_for_a_coordinate():
    assert "--columns x,y" in refusal("solve sites.csv -k 1")


def test_a_printed_bound_is_rounded_down():
    Path("line.csv").write_text("x\n0\n1.9999998\n")
    assert "less than 0.999999." in printed("solve line.csv -k 1 --algorithm gonzalez")


def test_a_bound_above_the_cost_is_not_called_a_proof(drafted):
    result = invoke(f"{drafted} -k 4")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "lower bound 1 (proof: none) is above a cost of 0" in result.stderr


def test_slips_with_several_files_show_the_glob():
    assert "in quotes" in refusal("solve sites.csv more.csv -k 1")
    Path("parts").mkdir()
    Path("parts/a.csv").write_text(SITES)
    assert "'parts/**/*.csv'" in refusal("solve parts -k 1")


def test_places_beside_other_numbers_suggest_the_globe():
    Path("places.csv").write_text("lat,lon,sales\n50,8,3\n51,9,5\n")
    assert "--space haversine" in refusal("solve places.csv -k 1")
    Path("places.csv").write_text("lat,lon,sales,staff\n50,8,3,1\n51,9,5,2\n")
    assert "--base haversine" in refusal("solve places.csv -k 1 --space weighted --weight sales")


def test_a_file_where_a_folder_should_be():
    with pytest.raises(InputError, match="cannot write"), writing.replacing(Path("sites.csv/a")):
        pass


def test_the_time_limit_reaches_the_algorithm_and_memory_errors_take_a_line():
    body = "raise MemoryError(f'after {time_limit} s')  # "
    Path("hungry.py").write_text(
        PLUGIN.replace("extra: int = 0", "time_limit=None").replace("rows = ", body)
    )
    line = f"{SOLVE} -k 1 --plugin hungry.py --algorithm first_rows"
    result = invoke(f"{line} --time-limit 2.5")
    assert (result.exit_code, result.stderr) == (1, "Error: out of memory. after 2.5 s\n")
    assert "--time-limit" in refusal(f"{line} --param time_limit=2")


def test_the_output_says_when_no_time_was_left_and_blames_no_proof():
    np.save("wide.npy", np.random.default_rng(0).normal(size=(2000, 30)))
    for question in ("-k 20", "--radius 6", "-k 19..20"):
        words = " ".join(invoke(f"solve wide.npy {question} --time-limit 1e-6").stdout.split())
        assert "no time was left to improve on it" in words
        assert "proof's" not in words
    assert "proof's" not in invoke("solve wide.npy -k 20 --algorithm gonzalez").stdout
    np.save("apart.npy", np.load("wide.npy")[:300] + np.arange(300)[:, None] % 2 * 50)
    stalled = invoke("solve apart.npy -k 2 --objective sum --space linf --param work=1")
    assert "proof's" in stalled.stdout
