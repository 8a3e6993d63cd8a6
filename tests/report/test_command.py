import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from click.testing import CliRunner

from coreset_bench.cli import main
from support.runs import make_run


@pytest.fixture
def report(tmp_path, planar_run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(planar_run, "run", ignore=shutil.ignore_patterns("*.html"))
    return lambda *words: CliRunner().invoke(main, ["report", *words])


def test_the_page_is_rebuilt_the_same(report):
    assert report("run").stdout == f"{Path('run/report.html')}\n"
    report("run", "--out", "again/page.html")
    assert Path("again/page.html").read_bytes() == Path("run/report.html").read_bytes()


def test_neither_a_part_nor_a_comparison_replaces_a_runs_page(report):
    make_run(Path("other"), [{"cost": 1.0}])
    assert report("run", "-k", "3").stdout == "selection.html\n"
    assert report("run", "other").stdout == "comparison.html\n"
    assert sorted(map(str, Path().rglob("*.html"))) == ["comparison.html", "selection.html"]


def test_every_format_is_exported(report):
    result = report(
        "run", "--export", "paper", "--dataset", "clumps", "-k", "2", "--algorithm", "loop"
    )
    assert result.exit_code == 0
    tables = {path.name for path in Path("paper/tables").iterdir()}
    assert {"claims.tex", "claims.md", "claims.csv", "ranking-beta.tex"} <= tables
    assert "boast" not in Path("paper/tables/trials.md").read_text("utf-8")
    rounds = Path("paper/figures/clumps-linf-k-2-seed-0-the-rounds-of-loop.svg")
    texts = list(ET.parse(rounds).getroot().itertext())
    assert "Round 3: a net of 1, 1 centre, radius 1.000; 0 left" in texts
    assert rounds.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert rounds.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert rounds.stem in Path("paper/figures/captions.md").read_text("utf-8")


def test_names_stay_inside_the_folder_and_apart(report):
    names = ["../../x", "..\\x", "X"]
    make_run(Path("odd"), [{"cost": 1.0, "dataset": name} for name in names])
    report("odd", "--export", "paper", "--format", "svg")
    drawn = list(Path().rglob("*-against-time.svg"))
    assert len(drawn) == len(names)
    assert {path.parent for path in drawn} == {Path("paper/figures")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "not a whole results folder"),
        (["run", "--dataset", "clump"], "did you mean 'clumps'?"),
        (["run", "--dataset", "other", "-k", "3"], "no trial matches"),
        (["run", "--out", "run/results.parquet"], "must end in .html"),
        (["run", "--out", "run/run.json/page.html"], "cannot write"),
        (["run", "--format", "svg"], "needs --export"),
    ],
)
def test_refusals(report, words, message):
    result = report(*words)
    assert result.exit_code == 2
    assert message in result.stderr
