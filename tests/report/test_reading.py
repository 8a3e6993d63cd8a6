"""What a reader does with the page, in Chromium and in Firefox."""

import shutil

import numpy as np
import pytest

from coreset_bench.model import Claims
from coreset_bench.report import write_report
from coreset_bench.results import Answer, StoredOptimum
from support.browsers import ChromiumTab, firefox
from support.runs import make_run, seeds

MARKS = "#choice figure .role-mark.mark-symbol path[fill]:not([stroke])"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Two data sets at two k. A summary comes first, then centres with many settings."""
    rng, rows = np.random.default_rng(0), []
    for dataset, k in [("lakes", 5), ("lakes", 8), ("hills", 5), ("hills", 8)]:
        shared = {"dataset": dataset, "k": k, "n": 50, "answer": Answer(np.eye(2))}
        shared |= {"opt_upper": 1.0000001, "claims": Claims(alpha=9)}
        summary = {"size": 9, "error": 0.1, "error_kind": "cost"}
        rows += seeds([1.5, 1.6], algorithm="sample", **shared, **summary)
        for name in ("loop", "greedy"):
            for eps in np.arange(1, 7) / 10:
                spent = {"n_centers": k + int(rng.integers(1, 12)), "seconds": 1 + rng.random()}
                costs = [1 + rng.random()] * 2
                rows += seeds(costs, algorithm=name, params={"eps": eps}, **shared, **spent)
    optimum = StoredOptimum(np.eye(2), 1.0, 1.0000001, "witness")
    folder = tmp_path_factory.mktemp("runs") / "run"
    return write_report(
        [make_run(folder, rows, points=rng.random((50, 2)), optimum=optimum)]
    ).as_uri()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def window(request, lacking, tmp_path_factory):
    if request.param == "chromium":
        yield ChromiumTab(request.getfixturevalue("browser").new_page())
        return
    program = (
        shutil.which("firefox-esr") or shutil.which("firefox") or lacking("no Firefox on PATH")
    )
    with firefox(program, tmp_path_factory.mktemp("profile")) as found:
        yield found


@pytest.fixture
def tab(window, address):
    window.resize(1280)
    window.open("about:blank")
    window.open(address)
    window.settled()
    return window


def act(tab, step, *given):
    getattr(tab, step)(*given)
    tab.settled()


def shown(tab):
    return tab.texts("#ranking-beta summary span")[0]


def test_one_choice_leaves_the_others_and_every_table_follows(tab):
    act(tab, "choose", "dataset", "hills")
    act(tab, "choose", "k", "8")
    assert shown(tab) == "hills · linf · k = 8"
    for table in ("claims", "trials", "optima", "paired"):
        assert tab.texts(f"#{table} summary span") in ([shown(tab)], [])
    assert "of 26" in tab.texts("#trials .pager")[0]
    assert shown(tab) in tab.texts("#choice figure svg")[0]
    assert len(tab.texts("nav select")) == 2


def test_the_view_is_in_the_address(tab):
    act(tab, "choose", "dataset", "hills")
    act(tab, "click", "nav a[data-at=picture]")
    act(tab, "choose", "picture", "greedy (eps=0.2)")
    act(tab, "reload")
    assert shown(tab) == "hills · linf · k = 5"
    assert "The answer of greedy (eps=0.2)" in tab.texts("#picture figure svg")[-1]
    assert 0 <= tab.boxes("#picture")[0][1] < 400 < tab.value("scrollY")
    act(tab, "back")
    assert "The answer of sample" in tab.texts("#picture figure svg")[-1]
    act(tab, "back")
    act(tab, "back")
    assert shown(tab) == "lakes · linf · k = 5"


def test_the_answer_leads_and_the_detail_is_folded(tab):
    assert tab.value("document.documentElement.scrollHeight") < 2200
    assert len(tab.texts("figure")) == 2


def test_a_mark_tells_only_the_figures_that_it_has(tab):
    act(tab, "hover", f"{MARKS}:last-child")
    [tip] = tab.texts("#vg-tooltip-element")
    assert "greedy (eps=0.6)" in tip
    assert "β" in tip
    assert "size" not in tip
    assert "undefined" not in tip


def test_no_label_lies_on_a_mark(tab):
    labels, marks = np.array(tab.boxes("#choice .role-mark.mark-text text")), tab.boxes(MARKS)
    assert len(labels) > 4
    for box in marks:
        assert not ((labels[:, :2] < box[2:]) & (labels[:, 2:] > box[:2])).all(axis=1).any()


@pytest.mark.parametrize("width", [390, 1024])
def test_charts_fit_the_window(tab, width):
    tab.resize(width)
    for section in ("paper", "theory", "picture"):
        act(tab, "click", f"nav a[data-at={section}]")
    room = tab.value("document.documentElement.clientWidth")
    assert tab.value("document.documentElement.scrollWidth") == room
    charts = tab.boxes("figure svg")
    assert len(charts) > 6
    assert all(left >= 0 and 250 < right <= room for left, _, right, _ in charts)
    marks = tab.boxes(":is(#choice, #paper, #theory) .role-mark.mark-symbol path")
    assert all(0 < right < room for _, _, right, _ in marks)


def test_the_focus_stays_through_sorting_and_paging(tab):
    act(tab, "click", "nav a[data-at=rows]")
    for name in ("sort-4", "Next", "Next", "Previous"):
        tab.press_enter_on(f"#trials [name={name}]")
        assert tab.value("document.activeElement.name") == name
    assert tab.texts("#trials th[aria-sort=ascending]") == ["Cost"]
    assert tab.texts("#trials .pager")[0].startswith("Rows 1 to 20")


def test_an_unproved_optimum_is_an_interval(tab):
    assert tab.texts("#optima td")[:2] == ["bracket", "[1.00000, 1.00001]"]
    assert "Optima proved: 0 of 4" in tab.texts("#summary")[0]
