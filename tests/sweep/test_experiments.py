"""Prepared data sets, metrics, stats, and what makes an algorithm's trials run again."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import decomposition, metrics, preprocessing

import coreset_bench as cb
from coreset_bench.model import Answer
from coreset_bench.registry import load_registry
from coreset_bench.report.contents import Contents
from coreset_bench.report.study import load_study
from coreset_bench.results import open_run
from coreset_bench.sweep.preparation import Preparation
from support.commands import invoke

REGISTRY = load_registry()
POINTS = np.random.default_rng(0).normal(size=(60, 4)) * [1, 5, 20, 0] + [0, 0, 0, 0.1]
CLASSES = np.where(POINTS[:, 2] > 5, "high", "low")
MINE = """
from pathlib import Path
from coreset_bench import *

def firsts(problem, rng):
    with Path("calls").open("a") as file:
        file.write("x")
    return Centers(problem.points[: problem.k], stats={"swaps": 12})

def drift(problem, answer, labels):
    if answer.indices is None:
        raise Unfit("it is no summary")
    return abs(problem.points[answer.indices] - answer.points).max()

@hookimpl
def coreset_bench_algorithms():
    odd = Algorithm("odd", lambda problem, rng: Centers(problem.points[:1], stats={"a b": 1}))
    return [Algorithm("firsts", firsts, files=["program"]), odd]

@hookimpl
def coreset_bench_metrics():
    return [Metric("drift", drift), Metric("wrong", lambda *_: "one"), Metric("cost", drift)]
"""


@pytest.fixture
def run(lab):
    rows = (",".join([*map(str, point), name]) for point, name in zip(POINTS, CLASSES, strict=True))
    Path("data.csv").write_text("\n".join(["a,b,c,d,kind", *rows]))
    Path("program").write_text("one")
    lab.plugin = lab.folder / "experiments_plugin.py"
    lab.plugin.write_text(MINE)

    def running(algorithms, dataset=(), force=False, **keys):
        lab.write(
            algorithms, datasets={"file": "data.csv", "columns": "a,b,c,d", **dict(dataset)}, **keys
        )
        return lab.run(in_process=True, force=force)

    return running


def calls():
    return len(Path("calls").read_text())


def test_the_steps_match_scikit_learn():
    space, sites = REGISTRY.space("euclidean"), POINTS[:3] + 1
    data, rows = Preparation(40, True, 2).applied(cb.PointSet(POINTS, sites=sites), space)
    scaler = preprocessing.StandardScaler().fit(POINTS[rows])
    pca = decomposition.PCA(2).fit(scaler.transform(POINTS[rows]))
    assert len({*rows}) == 40
    assert data.points == pytest.approx(pca.transform(scaler.transform(POINTS[rows])))
    assert data.sites == pytest.approx(pca.transform(scaler.transform(sites)))


def test_weights_are_copies_in_the_steps():
    copies, steps, space = np.arange(60) % 4, Preparation(None, True, 3), REGISTRY.space("linf")
    weighted = steps.applied(cb.PointSet(POINTS, copies * 1.0), space)[0].points
    repeated = steps.applied(cb.PointSet(POINTS.repeat(copies, axis=0)), space)[0].points
    assert weighted.repeat(copies, axis=0) == pytest.approx(repeated)


@pytest.mark.parametrize(("k", "classes"), [(1, 1), (1, 3), (4, 1), (4, 3), (30, 30)])
def test_ari_and_nmi_match_scikit_learn(k, classes):
    rng = np.random.default_rng(k)
    labels, copies = rng.integers(classes, size=60), rng.integers(1, 4, 60)
    problem = cb.Problem.build(
        POINTS, k, REGISTRY.space("linf"), REGISTRY.objective("sum"), weights=copies
    )
    pair = labels.repeat(copies), problem.nearest(POINTS[:k])[1].repeat(copies)
    theirs = {"ari": metrics.adjusted_rand_score, "nmi": metrics.normalized_mutual_info_score}
    for name, score in theirs.items():
        ours = REGISTRY.metrics.get(name).function(problem, Answer(POINTS[:k]), labels)
        assert ours == pytest.approx(score(*pair), abs=1e-12)


def test_a_metric_a_label_and_a_name_rerun_no_algorithm(run, lab):
    before = run(["firsts", "exact"], seeds=2)
    after = run(
        ["firsts", "exact"], {"label": "kind", "as": "Trees"}, metrics=["ari", "nmi"], seeds=2
    )
    assert calls() == 2
    assert after["seconds"].equals(before["seconds"])
    assert after.columns[-3:] == ["ari", "nmi", "stat_swaps"]
    assert after["stat_swaps"].to_list() == [12, 12, None, None]
    assert {*after["dataset"]} == {"Trees"}
    clusters = cb.nearest(POINTS, POINTS[:2], "linf")[1]
    assert after["ari"][0] == pytest.approx(metrics.adjusted_rand_score(CLASSES, clusters))
    contents = Contents(load_study([lab.out]))
    tables = {table.name: table.frame for table in contents.tables()}
    best = after.sort("ari", descending=True)["algorithm"][0]
    assert tables["ranking-by-ari"]["Algorithm"][0] == best
    assert tables["paper-ari"][best][0]["best"]
    problem = contents.study.problems.row(0, named=True)
    titles = {figure.title for figure in contents.figures("choice", problem, still=True)}
    assert {"ari against time", "stat_swaps against time"} <= titles


def test_a_summary_keeps_the_rows_of_the_file(run, lab):
    frame = run({"name": "uniform", "size": 5}, {"subsample": 20}, metrics="drift")
    answer = open_run(lab.out).answer(frame["trial_id"][0])
    assert (POINTS[answer.indices] == answer.points).all()
    assert (frame["n"][0], frame["drift"][0]) == (20, 0)


def test_a_metric_that_gives_no_figure_says_why(run, lab):
    frame = run(["firsts", "odd"], metrics=["ari", "wrong"])
    assert frame["status"].to_list() == ["ok", "invalid"]
    assert frame["message"][0] == (
        "no ari: the data set has no labels; "
        "no wrong, which failed: it gave 'one', and not a number"
    )
    assert "'a b' is not a name" in frame["message"][1]
    run("firsts", metrics="wrong")
    assert lab.invoke("--in-process").exit_code == 1


def test_an_edit_to_a_declared_file_reruns_its_algorithm_alone(run, lab):
    run(["firsts", "gonzalez"])
    Path("program").write_text("one")
    assert lab.run(dry_run=True)["cached"].all()
    Path("program").write_text("two")
    assert lab.run(dry_run=True)["cached"].to_list() == [False, True]
    Path("program").unlink()
    with pytest.raises(cb.InputError, match="firsts depends on the file program"):
        lab.run()


def test_force_can_name_an_algorithm(run, lab):
    run(["firsts", "gonzalez", {"name": "center_grid", "rough": "gonzalez"}])
    assert lab.run(dry_run=True, force="gonzalez")["cached"].to_list() == [True, False, False]
    assert "(2 cached)" in lab.invoke("--in-process", "--force", "firsts").stdout
    assert "did you mean 'firsts'" in lab.invoke("--force", "first").stderr
    config, *options = lab.arguments("--dry-run")
    assert "0 cached" in invoke(" ".join(["run --force", config, *options])).stdout


@pytest.mark.parametrize(
    ("dataset", "keys", "cause"),
    [
        ({"pca": 5}, {}, "pca: 5 needs from 5"),
        ({"subsample": 0}, {}, "subsample must be at least 1"),
        ({"standardize": True, "columns": "a,d"}, {"spaces": "haversine"}, "would spoil"),
        ({"pca": 2}, {"spaces": "regression"}, "pca mixes the columns"),
        ({"label": "c"}, {}, "as a coordinate and as the label"),
        ({"label": "knd"}, {}, "there is no column 'knd'"),
        ({"as": 5}, {}, "as must be text"),
        ({}, {"metrics": "cost"}, "needs another name"),
        ({}, {"metrics": "arri"}, "did you mean 'ari'"),
    ],
)
def test_refusals(run, dataset, keys, cause):
    with pytest.raises(cb.InputError, match=cause):
        run("gonzalez", dataset, **keys)
