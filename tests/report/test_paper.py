"""The table and the figure for a paper."""

import shutil
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import polars as pl
import pytest
from scipy import stats

from coreset_bench.errors import InputError
from coreset_bench.report.export import Export
from coreset_bench.report.paper import chosen_comparison, paper_table
from coreset_bench.report.study import load_study
from support.runs import make_run, seeds


def table_of(folder, rows, measure):
    study = load_study([make_run(folder, rows)])
    return paper_table(study, chosen_comparison(study, measure))


def bold_in(table, row=0):
    return [
        name for name, rows in zip(table.shown.columns, table.bold(), strict=True) if row in rows
    ]


def summaries(name, size, errors, **more):
    fields = {"algorithm": name, "params": {"size": size}, "size": size, "error_kind": "cost"}
    return [
        {"seed": seed, "cost": 1 + e, "error": e, "n": 10**6, **fields, **more}
        for seed, e in enumerate(errors)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_means_deviations_and_bold_match_numpy_and_scipy(seed, tmp_path):
    rng = np.random.default_rng(seed)
    costs = {name: np.exp(rng.normal(1 + at / 8, 0.1, 6)) for at, name in enumerate("abcd")}
    table = table_of(
        tmp_path, [r for name in costs for r in seeds(costs[name], algorithm=name)], "alpha"
    )
    best = min(costs.values(), key=np.mean)
    for name, values in costs.items():
        cell = table.frame[name][0]
        assert (cell["mean"], cell["sd"]) == pytest.approx((values.mean(), values.std(ddof=1)))
        tied = values is best or 6 * stats.ttest_rel(np.log(values), np.log(best)).pvalue >= 0.05
        assert (name in bold_in(table)) == tied


def test_each_size_is_a_row_of_its_own(tmp_path):
    rows = [
        *summaries("a", 100, [0.2, 0.21, 0.22]),
        *summaries("a", 10_000, [0.03, 0.031, 0.032]),
        *summaries("b", 100, [300, 9000, 2000]),
        *summaries("b", 10_000, [0.01, 0.0101, 0.0102]),
    ]
    table = table_of(tmp_path, rows, "error")
    assert table.shown.columns == ["Data set", "k", "Size", "a", "b"]
    assert table.texts()[2:] == [
        ["100", "10,000"],
        ["0.210 ± 0.010", "0.0310 ± 0.0010"],
        ["3,767 ± 4,611", "0.0101 ± 0.0001"],
    ]
    assert (bold_in(table, 0), bold_in(table, 1)) == (["a"], ["b"])


def test_what_had_an_advantage_is_never_bold(tmp_path):
    rows = [
        *seeds([2.0, 2.1], algorithm="fair"),
        *seeds([9.0, 9.5], algorithm="k"),
        *seeds([0.5, 0.6], algorithm="wide", n_centers=9),
        {"algorithm": "lucky", "cost": 1.0},
        {"algorithm": "lucky", "seed": 1, "status": "timeout"},
    ]
    table = table_of(tmp_path, rows, "alpha")
    assert bold_in(table) == ["fair"]
    assert [texts[0] for texts in table.texts()[-2:]] == ["0.5500 ± 0.0707†", "1.000†"]


def test_a_default_size_does_not_stand_in_for_a_given_one(tmp_path):
    rows = [
        *summaries("a", 200, [0.1, 0.1], params={}),
        *summaries("a", 5, [2.0, 2.0]),
        *summaries("a", 40, [0.3, 0.3]),
    ]
    frame = table_of(tmp_path, rows, "error").frame
    assert frame["a"].struct.field("mean").to_list() == [2.0, 0.3]
    assert frame["a, default size"].struct.field("mean").to_list() == [0.1, 0.1]


def test_a_mean_of_only_some_seeds_is_marked(tmp_path):
    rows = [*summaries("a", 5, [0.5, 0.6]), *summaries("b", 5, [0.1, 0.1])]
    rows[-1]["error"] = None
    assert table_of(tmp_path, rows, "error").texts()[-1] == ["0.100†"]


def test_a_far_worse_mean_is_not_bold_for_winning_on_most_seeds(tmp_path):
    rows = [*summaries("a", 5, [1.0] * 30), *summaries("b", 5, [0.1] * 29 + [300])]
    assert bold_in(table_of(tmp_path, rows, "error")) == ["a"]


def test_the_bracket_is_rounded_up(tmp_path):
    assert table_of(tmp_path, seeds([3.0, 3.0], opt_upper=1.00006), "alpha").texts()[2] == ["1.001"]


def test_an_open_bracket_stands_beside_alpha(tmp_path):
    table = table_of(tmp_path, seeds([3.0, 3.0], opt_upper=1.5), "alpha")
    assert table.title == "Cost over the best known"
    assert table.texts()[2:] == [["1.500"], ["2.000 ± 0.000"]]


@pytest.mark.parametrize(
    ("measure", "cause"), [("eror", "did you mean 'error'"), ("size", "no finished")]
)
def test_a_measure_that_is_not_there_is_refused(measure, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        table_of(tmp_path, seeds([1.0]), measure)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder, odd = tmp_path_factory.mktemp("paper"), r"5% & \end{x}_$#~^<é>"
    rows = [
        row
        for dataset in ("plain", odd)
        for name, scale in (("a_b", 1), (odd, np.inf))
        for size in (100, 10_000)
        for row in summaries(
            name, size, scale * np.arange(1, 7) / size, dataset=dataset, opt_upper=1.0001
        )
    ]
    study = load_study([make_run(folder / "run", rows)])
    list(Export(study, ["tex", "csv"]).write(folder))
    list(Export(study, ["svg", "pdf"], ["seconds"]).write(folder))
    return folder


def test_the_figure_has_a_panel_for_each_data_set_one_legend_and_no_title(exported):
    root = ET.parse(exported / "figures/paper-seconds-k-2.svg").getroot()
    texts = [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]
    assert [texts.count(text) for text in ("plain", "a_b", "10,000")] == [1, 1, 2]
    assert sum(each.get("class", "").endswith("role-title-text") for each in root.iter()) == 2


def test_every_table_and_the_figure_compile(exported, lacking):
    program = shutil.which("pdflatex") or lacking("pdflatex is not on PATH")
    tables = sorted(exported.glob("tables/*.tex"))
    assert {"paper-error", "paper-alpha", "trials"} <= {each.stem for each in tables}
    (exported / "main.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable,graphicx}\begin{document}"
        + "".join(rf"\input{{tables/{each.name}}}\par" for each in tables)
        + r"\includegraphics{figures/paper-seconds-k-2.pdf}\end{document}"
    )
    command = [program, "-halt-on-error", "-interaction=nonstopmode", "main.tex"]
    done = subprocess.run(command, cwd=exported, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (exported / "main.log").read_text(errors="replace")
    assert pl.read_csv(exported / "tables/paper-error.csv")["a_b best"].all()


def test_labels_write_numbers_as_the_tables_do(tables):
    rows = [*summaries("a", 10_000, [0.1]), *summaries("a", 1_000_000, [0.1], n=10**7)]
    assert [row["Algorithm"] for row in tables(rows)["trials"]] == [
        "a (size=10,000)",
        "a (size=1,000,000)",
    ]


def test_runs_that_share_no_problem_are_joined(tables, tmp_path):
    folders = [
        make_run(tmp_path / str(n), seeds([1.0, 2.0], dataset_params={"n": n}, n=n, seconds=n / 7))
        for n in (100, 1000)
    ]
    found = tables(folders=folders)
    assert {row["Algorithm"] for row in found["trials"]} == {"a"}
    assert found["exponents"][0]["Values of x"] == "2"
