"""Folders as this version writes them, and one of each format as it was written."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from coreset_bench import InputError, Round
from coreset_bench.report import write_report
from coreset_bench.results import SCHEMA, Answer, make_preview, open_run
from coreset_bench.results.kept import pack_answer, unpack_answer
from coreset_bench.results.writing import publish

STORED = Path(__file__).with_name("format_1")  # Never rewrite it: add a folder for a new format.
POINTS = np.array([[0, 0], [2, 1], [1, 2], [10, 10], [14, 11], [12, 13]], float)


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "runs [1] 50% ?#"))


def cost(centers):
    return np.abs(POINTS[:, None] - centers).max(axis=2).min(axis=1).max()


def test_format_1_opens_with_everything_in_it(folder):
    run = open_run(folder)
    assert (run.info.format, run.info.name, run.info.planned) == (1, "squares", 10)
    assert "bicriteria_net" in run.info.config
    assert [(each.name, each.n) for each in run.info.datasets] == [("sites.csv", 6)]
    assert run.frame.schema == pl.Schema(SCHEMA)
    rows = {row["algorithm"]: row for row in run.frame.filter(seed=0).to_dicts()}
    assert [row["status"] for row in rows.values()] == ["ok", "ok", "ok", "skipped", "invalid"]
    for row in run.frame.filter(status="ok").to_dicts():
        assert row["cost"] == cost(run.answer(row["trial_id"]).centers)
        assert row["alpha"] == pytest.approx(row["cost"] / 2)

    variant, problem = rows["bicriteria_net"], rows["bicriteria_net"]["problem_id"]
    rounds = run.answer(variant["trial_id"]).rounds
    assert (len(rounds), rounds[-1].remaining) == (variant["rounds"], 0)
    assert run.claims[variant["trial_id"]].alpha == 1
    assert run.answer(rows["uniform"]["trial_id"]).weights.sum() == pytest.approx(6)
    assert run.answer(rows["broken"]["trial_id"]) is None
    assert "InvalidAnswer" in run.traceback(rows["broken"]["trial_id"])
    optimum = run.optimum(problem)
    assert (optimum.lower, optimum.upper, cost(optimum.centers)) == pytest.approx((2, 2, 2))
    assert (optimum.witness_points == POINTS[optimum.witness]).all()
    assert optimum.farthest_first.tolist()[:2] == [14, 4]
    assert run.shape(problem) == ("linf", False)
    preview = run.preview(problem)
    assert (preview.columns, preview.extent) == (("x", "y"), (0, 14, 0, 13))
    assert (preview.sample == POINTS).all()


def test_format_1_makes_a_report_and_reading_changes_nothing(folder, tmp_path):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert "squares" in write_report([folder], tmp_path / "page.html").read_text()
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize("name", ["run.json", "results.parquet", "store.sqlite"])
def test_a_damaged_or_missing_file_is_refused(folder, name):
    (folder / name).write_bytes(b"half a fi" * 100)
    with pytest.raises(InputError, match="runs"):
        open_run(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match="not a whole results folder"):
        open_run(folder)


def test_damaged_arrays_are_refused_in_format_1(folder):
    store, run = folder / "store.sqlite", open_run(folder)
    store.write_bytes(store.read_bytes().replace(np.float64(14).tobytes(), bytes(8)))
    with pytest.raises(InputError, match="damaged"):
        run.preview(run.frame["problem_id"][0])


def test_a_later_format_is_named(folder):
    (folder / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        open_run(folder)


def test_a_table_of_no_rows_has_every_column(folder):
    publish(folder, open_run(folder).info, [])
    assert open_run(folder).frame.schema == pl.Schema(SCHEMA)


def test_rounds_come_back_as_they_went():
    rounds = [Round(POINTS[:3], POINTS[:0], 0.1, 4), Round(POINTS[3:], POINTS[1:3], 2.0)]
    back = unpack_answer(pack_answer(Answer(POINTS, rounds))).rounds
    for before, after in zip(rounds, back, strict=True):
        np.testing.assert_equal(vars(after), vars(before))


def test_a_preview_counts_as_numpy_does():
    points = np.random.default_rng(0).normal(size=(100_000, 2))
    preview = make_preview(points, points[:, 0] ** 2, ())
    assert (preview.counts == np.histogram2d(*points.T, bins=128)[0]).all()
    assert preview.sample.shape == (3000, 2)
    assert (preview.scales == preview.sample[:, 0] ** 2).all()
    assert make_preview(np.ones((5, 2)), None, ()).counts[0, 0] == 5


@pytest.mark.parametrize(
    ("format", "sums"), [(1, [False]), (2, [False, True]), (3, [False, True]), (4, [False, True])]
)
def test_each_format_says_how_to_draw_its_problems(format, sums, tmp_path):
    folder = shutil.copytree(STORED.with_name(f"format_{format}"), tmp_path / "run")
    run = open_run(folder)
    assert (run.info.format, run.info.references) == (format, ["gonzalez"])
    looks = [(each.drawing, each.unit, each.sums) for each in run.info.problems.values()]
    assert looks == [("square", "", each) for each in sums]
    for row in run.frame.filter(status="ok", objective="max").to_dicts():
        assert row["cost"] == cost(run.answer(row["trial_id"]).centers)
        assert run.optimum(row["problem_id"]).upper == 2
    assert "squares" in write_report([folder], tmp_path / "page.html").read_text()


@pytest.mark.parametrize("format", [1, 2])
def test_an_older_table_gains_columns_and_loses_nothing(format, tmp_path):
    folder = shutil.copytree(STORED.with_name(f"format_{format}"), tmp_path / "run")
    stored, frame = pl.read_parquet(folder / "results.parquet"), open_run(folder).frame
    assert frame.schema == pl.Schema(SCHEMA)
    assert frame.select(stored.columns).equals(stored)
    assert frame["written_params"].to_list() == stored["params"].to_list()
    assert (frame["objective_params"].unique().item(), frame["rough_cost"].count()) == ("{}", 0)


def test_format_3_keeps_stages_powers_and_multiples(tmp_path):
    run = open_run(shutil.copytree(STORED.with_name("format_3"), tmp_path / "run"))
    grid = run.frame.filter(status="ok", algorithm="center_grid").row(0, named=True)
    assert (grid["rough_beta"], grid["rough_alpha"]) == (1, grid["rough_cost"] / grid["opt_lower"])
    sample = run.frame.filter(objective="power", algorithm="uniform").row(0, named=True)
    texts = sample["objective_params"], sample["params"], sample["written_params"]
    assert list(map(json.loads, texts)) == [{"z": 3}, {"size": 4}, {"size": "2*k"}]
    variant = run.frame.filter(status="ok", algorithm="bicriteria_net")["trial_id"][0]
    assert run.claims[variant].certain == ["alpha"]


def test_format_4_keeps_metrics_stats_and_a_summarys_rows(tmp_path):
    run = open_run(shutil.copytree(STORED.with_name("format_4"), tmp_path / "run"))
    assert run.frame.columns == [*SCHEMA, "ari", "stat_swaps"]
    assert run.info.metrics["ari"].higher_is_better
    assert {*run.frame["dataset"]} == {"Six places"}
    rows = {row["algorithm"]: row for row in run.frame.filter(objective="max").to_dicts()}
    assert (rows["gonzalez"]["ari"], rows["counting"]["stat_swaps"]) == (1, 3)
    answer = run.answer(rows["uniform"]["trial_id"])
    assert (POINTS[answer.indices] == answer.points).all()
