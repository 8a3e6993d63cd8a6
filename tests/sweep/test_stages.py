"""Rough stages, multiples of k, slacks and powers in a sweep, and the closing table's parts."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import coreset_bench as cb
from coreset_bench.registry import load_registry
from coreset_bench.report.contents import Contents
from coreset_bench.report.study import load_study
from coreset_bench.results import open_run
from coreset_bench.sweep.config import bundled_configs, load_config
from support.commands import invoke

STAGED = """
from coreset_bench import Algorithm, Centers, Summary, hookimpl


def first_rows(problem, rng, *, count: int = 3, note: str = ""):
    return Centers(problem.points[:count].copy())


def staged(problem, rng, *, rough: Algorithm = "first_rows", calls: int = 1):
    for _ in range(calls):
        answer = rough(problem.subset(slice(0, 10)), rng)
    answer.points[:] += 100
    return Summary(problem.points[:5], problem.weights[:5])


@hookimpl
def coreset_bench_algorithms():
    return [Algorithm("first_rows", first_rows), Algorithm("staged", staged)]
"""


def run(lab, algorithms, **keys):
    lab.write(algorithms, **keys)
    lab.plugin.write_text(STAGED)
    return lab.run(in_process=True)


def test_any_plugins_rough_stage_is_scored_on_all_the_points(lab):
    frame = run(lab, [{"name": "staged", "calls": [1, 2]}, "gonzalez"])
    once, twice, plain = frame.to_dicts()
    points = load_registry().dataset("uniform", n=40).load().points
    cost = np.abs(points[:, None] - points[:3]).max(axis=2).min(axis=1).max()
    assert (once["rough_cost"], once["rough_beta"]) == (cost, 1.5)
    assert once["rough_alpha"] == cost / once["opt_lower"]
    assert twice["message"] == "the rough stage has no figures: it ran 2 times"
    assert twice["rough_alpha"] is plain["rough_alpha"] is plain["rough_beta"] is None


def test_multiples_of_k_are_numbers_and_one_line_in_the_report(lab):
    rough = {"name": "first_rows", "count": ["2*k", "k * 3", 4], "note": "2*k"}
    frame = run(lab, {"name": "staged", "rough": rough}, k=[2, 3])
    stages = [json.loads(text)["rough"] for text in frame["params"]]
    assert [each["count"] for each in stages] == [4, 6, 4, 6, 9, 4]
    assert frame["trial_id"].n_unique() == 6  # At k = 2, two entries coincide.
    assert {each["note"] for each in stages} == {"2*k"}
    cells = load_study([lab.out]).cells.filter(pl.col("config") == "staged (rough.count=2*k)")
    assert cells.select("k", "rough_beta").rows() == [(2, 2), (3, 2)]
    plain = run(lab, {"name": "staged", "rough": rough | {"count": 6}}, k=3)
    assert plain["trial_id"][0] == frame["trial_id"][3]


@pytest.mark.parametrize(
    ("given", "outcome"),
    [
        ({"size": "1e1*k"}, {"size": 30}),
        ({"eps": "0.6/k"}, {"eps": 0.2}),
        ({"size": "2.5*k"}, "size must be a whole number, not 7.5, at k = 3"),
        ({"size": "50*n"}, "size must be a whole number, not '50\\*n'"),
        ({"size": "k/0"}, "not 'k/0'"),
        ({"slack": 1}, "slack must be in"),
    ],
)
def test_an_entry_is_checked_at_every_k(lab, given, outcome):
    lab.write({"name": "eps_net", **given}, k=[2, 3])
    if isinstance(outcome, str):
        with pytest.raises(cb.InputError, match=outcome):
            lab.run(dry_run=True)
    else:
        assert json.loads(lab.run(dry_run=True)["params"][1]).items() >= outcome.items()


def test_an_entrys_slack_shares_the_search_for_the_optimum(lab):
    frame = run(lab, [{"name": "first_rows", "slack": "0.5/k"}, "first_rows"], k=[2, 5])
    assert frame.select("k", "slack").rows() == [(2, 0), (2, 0.25), (5, 0), (5, 0.1)]
    assert frame["cost"][1] < frame["cost"][0]
    stored = open_run(lab.out)
    assert len({each.optimum_id for each in stored.info.problems.values()}) == 2
    plain, slack = map(stored.optimum, frame["problem_id"][:2])
    assert plain.lower == slack.lower == frame["opt_lower"][1]
    assert plain.farthest_first is not None
    assert slack.farthest_first is None


def test_each_power_is_a_problem_of_its_own(lab):
    objectives = [{"name": "power", "z": [1, 3]}, "sum"]
    frame = run(lab, "first_rows", objective=objectives, centers="points", k=3)
    assert frame["objective_params"].to_list() == ['{"z": 1.0}', '{"z": 3.0}', "{}"]
    assert frame["cost"][0] == frame["cost"][2] != frame["cost"][1]
    assert "power (z=3)" in load_study([lab.out]).problems["label"][1]


def test_an_exact_error_can_prove_its_claim(lab):
    algorithms = ["exact_regression", {"name": "uniform", "size": 9}]
    frame = run(lab, algorithms, spaces="regression", objective="sum_squares", k=1)
    assert frame["error_kind"].to_list() == ["exact"] * 2
    claims = Contents(load_study([lab.out])).claims
    assert claims.filter(quantity="error")["verdict"].to_list() == ["held"]


@pytest.mark.parametrize("name", sorted(name for name in bundled_configs() if "peers" not in name))
def test_a_bundled_config_loads(name):
    assert load_config(Path(name), load_registry()).algorithms


def test_the_main_job_tells_its_story_on_one_screen(tmp_path):
    text = bundled_configs()["ksquares"].read_text()
    for old, new in [("n: 1e6", "n: 10"), ("[3, 5, 8]", "3"), ("seeds: 5", "seeds: 1")]:
        assert old in text
        text = text.replace(old, new)
    (config := tmp_path / "main.yaml").write_text(text)
    printed = invoke(f"run {config} --in-process --out {tmp_path / 'out'}").stdout
    airports, tiny = printed.split("gaussian_mixture")
    lines = [" ".join(line.split()) for line in airports.splitlines()]
    assert len(lines) <= 24
    assert [lines[at + 1] for at, line in enumerate(lines[:-1]) if not line or at == 1] == [
        "Nets and samples slack size share missed share off by α time",
        "Centres α β claimed β rounds farthest-first α time",
        "Coresets rough α rough β size error α time",
    ]
    assert "kept every row" not in airports
    assert all("kept every row" in line for line in tiny.splitlines() if line.startswith("  eps_"))
    assert printed.count("α < 1") == 1

    frame = open_run(tmp_path / "out").frame.filter(dataset="airports")
    nets, grids = frame.filter(error_kind="range"), frame.filter(algorithm="center_grid")
    assert nets["slack"].to_list() == [0.2] * 2
    assert nets["alpha"].max() <= 1
    assert len(grids) == grids["rough_alpha"].count() == 4
    assert grids["alpha"].max() <= 1.1

    study = load_study([tmp_path / "out"])
    row = study.trials.filter(dataset="airports", algorithm="bicriteria_net").row(0, named=True)
    assert any(f"{row['reference_alpha']:.4f}" in line for line in lines if "_net " in line)
    figures = Contents(study).figures("choice", study.problems.row(0, named=True), still=True)
    assert {each.title for each in figures} >= {
        f"{measure} against rough {stage}" for measure in ("Size", "Cost error") for stage in "αβ"
    }
