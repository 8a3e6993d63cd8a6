import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.optimum.kcenter.decision import refutation
from coreset_bench.report.study import load_study
from coreset_bench.report.trust import optima_table
from coreset_bench.results import kept, open_run
from coreset_bench.results.store import Store, to_row
from support.commands import invoke, printed, refusal, result_of

CONFIG = """
datasets: [{file: data/sites.csv, columns: "x,y", weight: w}, {name: uniform, n: 30}]
spaces: linf
objective: [max, sum]
centers: points
k: [2, 3]
algorithms: [exact, {name: gonzalez, slack: 0.1}]
"""


def write_sites(folder):
    rows = np.column_stack(
        [np.arange(200), np.random.default_rng(0).random((200, 2)), np.arange(200) % 4]
    )
    np.savetxt(folder / "sites.csv", rows, "%g", ",", header="id,x,y,w", comments="")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sites(tmp_path)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    (project / "data").mkdir()
    write_sites(project / "data")
    (project / "sweep.yaml").write_text(CONFIG)
    cb.run(project / "sweep.yaml", project / "out", in_process=True)
    return project


@pytest.fixture
def project(swept):
    return Path(shutil.copytree(swept, "moved"))


def test_the_file_is_read_as_solve_read_it():
    solve = "solve sites.csv -k 3 --columns x,y --weight w --gamma 0.95 --certificate proof.npz"
    assert "Wrote proof.npz, a certificate" in printed(solve)
    text = printed("verify proof.npz sites.csv")
    assert "Coordinates: x, y Weight: w, which counts a row as copies" in text
    assert "Problem: k = 3, euclidean, max, gamma = 0.95" in text
    assert text.endswith("Verified: these centres are optimal.")
    solved, checked = result_of(solve), result_of("verify proof.npz sites.csv")
    assert checked["lower_bound"] == solved["certified_bound"]
    assert (checked["cost"], checked["lower_bound"]) == pytest.approx([solved["cost"]] * 2, 1e-9)
    assert "other points" in refusal("verify proof.npz sites.csv --columns y,x")


def test_both_figures_are_given_where_the_proof_is_too_large(monkeypatch):
    monkeypatch.setattr(refutation, "MAX_ENTRIES", 100)
    solved = printed("solve sites.csv -k 5 --columns x,y --certificate proof.npz")
    assert "This is optimal" in solved
    assert "It proves a lower bound of" in solved
    text = printed("verify proof.npz sites.csv")
    assert "above the optimum" in text
    assert "which is not verified" in text


def test_a_radius():
    printed("solve sites.csv --radius 0.4 --columns x,y --certificate proof.npz")
    assert "at which no 3 centres can" in printed("verify proof.npz sites.csv")
    np.savez("slack.npz", **dict(np.load("proof.npz")) | {"slack": 0.5})
    assert "Verified" not in printed("verify slack.npz sites.csv")


def test_rows_that_the_certificate_skips_are_named():
    printed("solve sites.csv -k 2 --columns x,y --skip-last 9 --certificate proof.npz")
    assert "Read with: --skip-last 9" in printed("verify proof.npz sites.csv")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve sites.csv -k 2..3 --certificate p.npz", "a single k"),
        ("solve sites.csv -k 2 --columns x,y --certificate sites.csv", "never overwritten"),
        ("solve sites.csv -k 2 --columns x,y --certificate no/p.npz", "existing folder"),
        ("solve sites.csv -k 2 --columns x,y --certificate a.csv --out a.csv", "two outputs"),
        ("verify sites.csv sites.csv", "not a zip file"),
        ("verify absent.npz sites.csv", "No such file"),
        ("verify sites.csv", "give the points' file too"),
        ("verify .", "not a whole results folder"),
        ("verify . --columns x", "give no options"),
    ],
)
def test_a_slip_gets_one_line(line, cause):
    assert cause in refusal(line)


def test_a_sweep_s_certificates_are_all_checked(project):
    assert printed("verify moved/out").endswith("verified in whole for 16 of 16 problems.")
    for each in result_of("verify moved/out"):
        assert each["lower_bound"] == pytest.approx(each["opt_lower"], rel=1e-9)
    assert set(optima_table(load_study([project / "out"])).frame["Certificate"]) == {"yes"}


def test_a_check_needs_neither_the_algorithms_nor_the_metrics(project):
    lines = [line for line in CONFIG.splitlines() if not line.startswith("algorithms")]
    (project / "other.yaml").write_text("\n".join([*lines, "algorithms: gone", "metrics: lost"]))
    assert printed("verify moved/out moved/other.yaml").endswith("for 16 of 16 problems.")


def test_changed_data_fails_and_moved_data_is_found_by_a_config(project):
    (project / "data").rename("data")
    assert "sites.csv" in refusal("verify moved/out")
    Path("here.yaml").write_text(CONFIG)
    assert "failed" not in printed("verify moved/out here.yaml")
    Path("data/sites.csv").write_text("x,y,w\n1,2,3\n")
    result = invoke("verify moved/out here.yaml")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "may have changed" in result.stderr


def test_a_true_certificate_of_another_problem_fails(project):
    run = open_run(project / "out")
    ids = run.frame.filter(dataset="uniform", objective="sum", slack=0).sort("k")["problem_id"]
    swapped = kept.pack_optimum(run.optimum(ids[1]), run.certificate(ids[0]))
    with closing(Store(project / "out/store.sqlite")) as store:
        id = run.info.problems[ids[1]].optimum_id
        store.insert([to_row(id, "", replace(store.get(id), arrays=swapped))])
    result = invoke("verify moved/out")
    assert (result.exit_code, result.stdout.count("failed")) == (2, 2)
    assert "for another problem" in result.stderr


def test_an_older_folder_has_none():
    shutil.copytree(Path(__file__).parents[1] / "results/format_1", "old")
    assert "holds no certificates" in refusal("verify old")
