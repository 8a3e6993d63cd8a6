import sys
from types import SimpleNamespace
from typing import Literal

import pytest

from coreset_bench import Algorithm, Dataset, InputError, Space, hookimpl
from coreset_bench.model import Count, Eps
from coreset_bench.model.algorithm import plain_params
from coreset_bench.registry import Registry, load_registry, load_with_drafts
from support.installed import plugin_source


def plugin(**listed):
    hooks = {
        f"coreset_bench_{kind}": hookimpl(lambda items=items: items)
        for kind, items in listed.items()
    }
    return lambda: SimpleNamespace(__name__="plugin", **hooks)


def tuned(problem, rng, *, eps: Eps = 0.1, size: Count = 5, mode: Literal["a", "b"] = "a"):
    pass


def wrapper(problem, rng, *, inner: Algorithm):
    pass


@pytest.fixture
def registry():
    made = Registry()
    made.add("one", plugin(algorithms=[Algorithm("tuned", tuned), Algorithm("wrapper", wrapper)]))
    return made


def test_parameters_are_filled_in_and_read_as_their_types(registry):
    params = registry.algorithm("tuned", eps="1e-3", size="1e6").params
    assert params == {"eps": 0.001, "size": 1_000_000, "mode": "a"}
    assert type(params["size"]) is int


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("tunde", {}, "unknown algorithm 'tunde'; did you mean 'tuned'"),
        ("my_draft", {}, "needs --plugin FILE"),
        ("tuned", {"esp": 0.1}, "did you mean 'eps'"),
        ("tuned", {"eps": 0}, r"eps must be in \(0, 1\), not 0"),
        ("tuned", {"size": 2.5}, "size must be a whole number"),
        ("tuned", {"mode": "c"}, "choose from a, b"),
        ("wrapper", {}, "needs the parameter 'inner'"),
        ("wrapper", {"inner": {"name": "tuned", "eps": 2}}, "tuned: eps must be"),
        ("wrapper", {"inner": {"eps": 0.5}}, "unknown algorithm None"),
    ],
)
def test_bad_choices_are_refused_by_name(registry, name, params, message):
    with pytest.raises(InputError, match=message):
        registry.algorithm(name, **params)


def test_nested_plugins_go_to_plain_data_and_back(registry):
    plain = plain_params(registry.algorithm("wrapper", inner={"name": "tuned", "size": 7}))
    assert plain == {"inner": {"name": "tuned", "eps": 0.1, "size": 7, "mode": "a"}}
    assert plain_params(registry.algorithm("wrapper", **plain)) == plain


def test_a_clash_blocks_that_name_alone(registry):
    same = {"algorithms": [Algorithm("tuned", wrapper)], "datasets": [Dataset("tuned", tuned)]}
    registry.add("two", plugin(**same))
    with pytest.raises(InputError, match="'tuned' is claimed by both one and two"):
        registry.algorithm("tuned")
    assert registry.algorithms.get("wrapper").function is wrapper
    assert registry.datasets.entry("tuned").owner == "two"


def unreadable(problem, rng, *, eps: "Undefined" = 1):  # noqa: F821
    pass


@pytest.mark.parametrize(
    ("load", "reason"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: sys.exit("no\nlicence"), "SystemExit: no licence"),
        (plugin(), "is @hookimpl missing"),
        (plugin(algoritms=[]), "unknown hook 'coreset_bench_algoritms'"),
        (plugin(algorithms=[tuned]), "not of type Algorithm"),
        (plugin(algorithms=[Algorithm(tuned, "tuned")]), "takes its name first"),
        (plugin(spaces=[Space("fine", abs)], algorithms=[Algorithm("x", unreadable)]), "Undefined"),
    ],
)
def test_a_broken_plugin_adds_nothing_and_says_why(registry, load, reason):
    registry.add("broken", load)
    assert reason in registry.failures["broken"][0]
    assert list(registry.algorithms.entries) == ["tuned", "wrapper"]
    with pytest.raises(InputError, match="broken did not load"):
        registry.space("fine")


@pytest.fixture
def drafts(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    return tmp_path


def test_a_draft_finds_its_helpers_and_may_be_named_twice(drafts):
    (drafts / "draft_helper.py").write_text("NAME = 'drafted'")
    source = plugin_source("x").replace("'x'", "NAME")
    (file := drafts / "my-draft.py").write_text(f"from draft_helper import NAME\n{source}")
    registry = load_with_drafts((file, drafts / ".." / drafts.name / file.name))
    assert registry.algorithm("drafted").params == {"power": 2}
    assert "drafted" not in load_registry().algorithms.entries


@pytest.mark.parametrize(
    ("name", "reason"), [("random.py", "rename the file"), ("algo.v2.py", "no other dot")]
)
def test_a_draft_never_stands_in_for_another_module(drafts, name, reason):
    (drafts / name).write_text(plugin_source("drafted"))
    with pytest.raises(InputError, match=f"did not load: .*{reason}"):
        load_with_drafts((drafts / name,))
