"""`cb.run` and `coreset-bench run`, as a user meets them."""

import math
import subprocess
import sys

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.optimum import Bracket
from coreset_bench.report.figures.pictures import picture_figures
from coreset_bench.report.study import load_study
from coreset_bench.report.trust import proofs
from coreset_bench.results import open_run


def test_figures_agree_with_the_definitions(lab):
    lab.write(["first", "exact", "unfit"], datasets="line", centers=["free", "points"])
    frame = lab.run(in_process=True)
    assert frame["status"].to_list() == ["ok", "ok", "skipped", "invalid", "ok", "skipped"]
    figures = ["cost", "opt_lower", "opt_upper", "alpha", "alpha_min", "beta"]
    first, free, points = frame.filter(status="ok").select(figures).rows()
    assert first == pytest.approx((100.875, 0.5, 0.5, 201.75, 201.75, 0.5))
    assert free == pytest.approx((0.5, 0.5, 0.5, 1, 1, 1))
    assert points == pytest.approx((1, 1, 1, 1, 1, 1))


def test_a_third_party_space_has_an_interval_or_no_alpha(lab):
    lab.write("steady", spaces=["taxicab", "no_metric"], opt_time_limit=0.05)
    result = lab.invoke("--in-process")
    metric, other = open_run(lab.out).frame.to_dicts()
    assert metric["alpha_min"] < metric["alpha"] == metric["cost"] / metric["opt_lower"]
    assert (other["opt_lower"], other["alpha"]) == (0, None)
    low, high = math.floor(1000 * metric["alpha_min"]), math.ceil(1000 * metric["alpha"])
    assert f"[{low / 1000:.3f}, {high / 1000:.3f}]" in result.stdout
    assert f"≥ {math.floor(1000 * other['alpha_min']) / 1000:.3f}" in result.stdout


def with_bracket(monkeypatch, lower, upper):
    def found(problem, budget):
        return Bracket(problem, np.zeros((1, 1)), lower, upper)

    monkeypatch.setattr("coreset_bench.sweep.perform.find_optimum", found)


def test_a_cost_below_the_bound_has_no_alpha(lab, monkeypatch):
    with_bracket(monkeypatch, 101.0, 101.0)
    lab.write("first", datasets="line")
    (row,) = lab.run(in_process=True).to_dicts()
    assert row["cost"] < row["opt_lower"]
    assert row["alpha"] is None
    assert "below opt_lower" in row["message"]
    study = load_study([lab.out])
    assert study.trials["alpha"].to_list() == [None]
    assert proofs(study) == ["refuted"]
    result = lab.invoke("--in-process")
    assert result.exit_code == 1
    assert "Error: the lower bound" in result.stdout
    assert "proved" not in result.stdout


def test_a_narrow_bracket_shows_two_different_ends(lab, monkeypatch):
    with_bracket(monkeypatch, 0.5, 0.5000001)
    lab.write("first", datasets="line")
    assert "OPT is in [0.500000, 0.500001]" in lab.invoke("--in-process").stdout


def test_slack_is_explained_and_the_report_takes_the_labels_of_the_table(lab):
    lab.write({"name": "gonzalez", "beta": [1, 4]}, gamma=0.9, slack=0.5, opt_time_limit=0.05)
    printed = lab.invoke("--in-process").stdout
    assert printed.count("α < 1") == 1
    assert "gonzalez (beta=4)" in printed
    study = load_study([lab.out]).only(algorithm=["gonzalez (beta=4)"])
    optimum, answer = picture_figures(study, study.problems.row(0, named=True), still=False)
    assert "farthest 10% of the weight" in optimum.caption
    assert "farthest 55% of the weight" in answer.caption


def test_files_lie_beside_the_config_and_rows_of_no_weight_are_set_aside(lab):
    folder = lab.folder / "runs [1]"
    folder.mkdir()
    (folder / "sites.csv").write_text("id,x,y,w\n1,900,0,0\n2,0,0,1\n3,3,0,2.5\n")
    lab.config = folder / "sweep.yaml"
    entry = {"file": ["sites.csv", "s*.csv"], "columns": ["x", "y"], "weight": "w"}
    lab.write("exact", datasets=entry, spaces=["linf", "weighted"], k=1)
    frame = lab.run(in_process=True)
    assert frame["cost"].to_list() == pytest.approx([1.5, 3 * 2.5 / 3.5] * 2)
    assert set(frame["n"]) == {2}
    optimum = open_run(lab.out).optimum(frame["problem_id"][1])
    order = np.argsort(optimum.witness)
    assert optimum.witness[order].tolist() == [1, 2]
    assert optimum.witness_points[order].tolist() == [[0, 0], [3, 0]]
    assert optimum.witness_scales[order].tolist() == [1, 2.5]


@pytest.mark.parametrize(
    ("entry", "message"),
    [({"file": "bad.csv"}, "n/a"), ("no_data", "'no_data': loading it raised FileNotFoundError")],
)
def test_bad_data_is_one_line_before_any_trial(lab, entry, message):
    (lab.folder / "bad.csv").write_text("x,y\n1.5,2\n3,n/a\n4,1\n")
    lab.write("steady", datasets=["line", entry])
    result = lab.invoke()
    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    assert message in line
    assert lab.calls("steady") == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise ValueError('half written')", "did not load: ValueError: half written"),
        ("import coreset_bench as cb\ncb.run('sweep.yaml', plugins=__file__)", "when imported"),
    ],
)
def test_a_draft_that_does_not_load_is_refused(lab, source, message):
    lab.write("gonzalez")
    lab.plugin.write_text(source)
    with pytest.raises(cb.InputError, match=message):
        lab.run()


def test_a_script_needs_no_main_guard(lab):
    lab.write("gonzalez")
    script = lab.folder / "script.py"
    script.write_text("import coreset_bench as cb\nprint(cb.run('sweep.yaml')['status'].to_list())")
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert printed.stdout == "['ok']\n"
    out = lab.folder / "results/sweep"
    assert "<html" in (out / "report.html").read_text()
    lab.run(out=out)
    assert (out / "report.html").exists()
    lab.write("gonzalez", k=3)
    lab.run(out=out, in_process=True)
    assert not (out / "report.html").exists(), "the page of other results is stale"


def test_an_installed_plugin_is_found_by_its_entry_point(lab, monkeypatch):
    from coreset_bench.registry import load_registry

    record = lab.folder / "unruly-1.2.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1.2\n")
    (record / "entry_points.txt").write_text("[coreset_bench]\nunruly = unruly\n")
    monkeypatch.syspath_prepend(lab.folder)
    load_registry.cache_clear()
    lab.write("steady")
    try:
        assert lab.run(plugins=())["status"].to_list() == ["ok"]
    finally:
        load_registry.cache_clear()
        sys.modules.pop("unruly", None)
    assert open_run(lab.out).info.versions["unruly"] == "1.2"


def test_the_table_fits_100_columns_and_names_stay_text(lab):
    name = "[bold]=1+1" + "x" * 120 + ".csv"
    (lab.folder / name).write_text("x,y\n0,0\n8,1\n3,5\n")
    long = {"name": "wraps", "inner": {"name": "wraps", "inner": {"name": "steady"}}}
    long["inner"]["inner"] |= {"tag": [10**15, 10**15 + 1], "pause": [0, 1e-9]}
    lab.write([long, "bicriteria_net", "eps_net", "raises"], datasets={"file": name})
    result = lab.invoke("--in-process")
    lines = result.stdout.splitlines()
    assert max(len(line) for line in lines if str(lab.out) not in line) <= 100
    assert "[bold]=1+1xxx" in result.stdout
    assert ["No", "answer", "failed"] in [line.split() for line in lines]
    assert [line.endswith("kept every row") for line in lines if "  eps_net " in line] == [True]
    assert "7 trials (0 cached): 6 ok, 1 error." in lines

    listed = lab.invoke("--dry-run").stdout.splitlines()
    assert "  cached  eps_net seed=0" in listed
    assert listed[-2:] == ["  to run  raises seed=0", "7 trials: 6 cached, 1 to run."]


def test_bad_options_are_refused(lab):
    lab.write("steady")
    assert lab.invoke("--jobs", "0").exit_code == 2
    with pytest.raises(cb.InputError, match=r"no config file 'ksquare'.*ksquares"):
        cb.run("ksquare")
