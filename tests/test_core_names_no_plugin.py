"""The core asks what a plugin offers, never which plugin it is."""

import ast
from collections import Counter
from pathlib import Path

import pytest

from coreset_bench.registry import load_registry

CORE = Path(__file__).parents[1] / "coreset_bench"
SHELVES = load_registry().shelves.values()
NAMES = {item.name for shelf in SHELVES for item in shelf.built_in()}
NAMES |= {space.shape for space in load_registry().spaces.built_in()}
NORMS = {"linf", "euclidean", "l1", "cosine"}
# Files that spell such a word for another thing, or for a plugin of a past release.
HOMONYMS = {
    "kernels/compiled.py": NORMS,  # The compiled norms, for any space to name.
    "kernels/norms.py": NORMS,
    "kernels/arrays.py": NORMS,
    "report/figures/scene.py": {"max"},  # Vega-Lite's keys
    "report/figures/views.py": {"sphere"},
    "report/ranking.py": {"max"},  # polars' way of ranking ties
    "score/measure.py": {"kmeans_pp", "exact"},  # Kinds of error
    # A certificate's format names the distances and losses that its check has of its own.
    "verify/spaces.py": {*NORMS, "sphere", "hyperplane", "subspace", "regression"}
    | {"matrix", "graph", "digraph"},
    "verify/problem.py": {"max", "power", "coverage"},
    "verify/statement.py": {"max", "power"},
    "optimum/certificate.py": {"max", "power"},
    "results/migrations.py": {"linf", "euclidean", "sphere", "hyperplane", "max", "gonzalez"},
}


def trees():
    for file in sorted(CORE.rglob("*.py")):
        yield file.relative_to(CORE).as_posix(), ast.parse(file.read_bytes())


def strings(tree):
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def spelt(tree):
    """Whole strings that are names, and inside any text the names that are no English words."""
    coined = {name for name in NAMES if "_" in name} | {"linf", "haversine", "gonzalez", "charikar"}
    for text in strings(tree):
        words = "".join(c if c.isalnum() or c == "_" else " " for c in text).split()
        yield from [text] if text in NAMES else coined.intersection(words)


def compares_with_a_string(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
        elif isinstance(node, ast.Match):
            sides = [node.subject, *(case.pattern for case in node.cases)]
        else:
            continue
        literal = [side for side in sides if not isinstance(side, ast.Attribute | ast.Name)]
        named = {part for side in sides for part in ast.unparse(side).split(".")}
        if named & {"shape", "objective", "space"} and any(map(strings, literal)):
            yield node.lineno


def test_only_the_defaults_are_named_and_each_once():
    found = {
        name: words
        for name, tree in trees()
        if (words := Counter(word for word in spelt(tree) if word not in HOMONYMS.get(name, ())))
    }
    assert set(found.pop("defaults.py").values()) == {1}
    assert found == {}


def test_no_shape_or_objective_is_compared_with_a_string():
    assert [(name, line) for name, tree in trees() for line in compares_with_a_string(tree)] == []


@pytest.mark.parametrize(
    "source",
    ['problem.space.shape == "a"', 'objective in ("a", "b")', 'p.objective.name != "a"'],
)
def test_such_a_comparison_would_be_found(source):
    assert list(compares_with_a_string(ast.parse(source))) == [1]
