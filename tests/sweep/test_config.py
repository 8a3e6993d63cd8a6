import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from coreset_bench import InputError
from coreset_bench.registry import Registry, load_registry
from coreset_bench.sweep import axes
from coreset_bench.sweep.config import DEFAULTS, bundled_configs, load_config
from coreset_bench.sweep.yaml_tree import parse

GOOD = """\
datasets:
  - {name: uniform, n: [1e3, 2_000], d: 2}
spaces: [linf, {name: weighted, base: euclidean}]
k: [3, 010]
algorithms:
  - name: bicriteria_net
    eps: [1e-3, 0.1]
  - gonzalez
seeds: 2
"""
BOMB = "k:\n- &a0 [1, 1]\n" + "".join(f"- &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(18))
TOWER = "k:\n- &a0 [1]\n" + "".join(f"- &a{i + 1} [*a{i}]\n" for i in range(2000))
HUNDRED = list(range(1, 101))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    file = tmp_path_factory.mktemp("configs") / "c.yaml"

    def load(text):
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(file, load_registry())

    return load


def meaning(config):
    chosen = config.datasets, config.spaces, config.algorithms
    return [(c.name, c.params) for each in chosen for c in each], config.settings, config.seeds


def test_lists_are_axes_and_numbers_are_numbers(load):
    config = load(GOOD)
    assert [json.loads(each.params)["n"] for each in config.datasets] == [1000, 2000]
    assert [each.item.params.get("eps") for each in config.algorithms] == [0.001, 0.1, None]
    assert [each["k"] for each in config.settings] == [3, 10]
    assert json.loads(config.spaces[1].params) == {"base": {"name": "euclidean"}}
    assert config.seeds == [0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GOOD,
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        f"---\n{GOOD}...\n",
        GOOD.replace("1e-3", "'0.001'").replace("seeds: 2", "seeds: [0, 1, 1]"),
        GOOD.replace("010]", "10, 3.0]").replace("- gonzalez", "- gonzalez\n  - {name: gonzalez}"),
        GOOD.replace("{name: uniform,", "{<<: {name: uniform, d: 9},"),
    ],
)
def test_other_spellings_mean_the_same(load, text):
    assert meaning(load(text)) == meaning(load(GOOD))


def test_a_nested_plugin_has_axes_too(load):
    inner = "{name: merge_reduce, inner: {name: sensitivity, size: [50, 60]}}"
    wrapped = load(GOOD.replace("gonzalez", inner)).algorithms[2:]
    assert [each.item.params["inner"].params["size"] for each in wrapped] == [50, 60]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seed", "line 9: unknown key 'seed'; did you mean 'seeds'?"),
        ("seeds: 2", "k: 4", "line 9: 'k' is repeated; it is also on line 4"),
        ("d: 2", "n: 2", "line 2: 'n' is repeated"),
        ("gonzalez", "gonzales", "line 8: unknown algorithm 'gonzales'; did you mean 'gonzalez'?"),
        ("eps:", "epss:", "line 7: unknown bicriteria_net parameter 'epss'; did you mean 'eps'?"),
        ("1e-3", "0", "line 7: bicriteria_net: eps must be in (0, 1), not 0"),
        ("euclidean", "euclid", "line 3: unknown space 'euclid'"),
        ("010", "0", "line 4: k must be in [1, 1000000], not 0"),
        ("010", "2.5", "k must be a whole number, not 2.5"),
        ("010", "1:30", "k must be a whole number, not '1:30'"),
        ("seeds: 2", "gamma: 1.5", "line 9: gamma must be in (0, 1], not 1.5"),
        ("seeds: 2", "timeout: [1, 2]", "timeout must be a number, not [1, 2]"),
        ("seeds: 2", "seeds:", "line 9: seeds has no value"),
        ("seeds: 2", "seeds: [-1]", "a seed must be in"),
        ("[1e-3, 0.1]", "[]", "algorithms has an empty list"),
        ("k: [3, 010]\n", "", "the key 'k' is missing"),
        ("- gonzalez", "- gonzalez: {beta: 2}", "lacks `name`"),
        ("name: uniform, n: [1e3, 2_000], d: 2", "file: no.csv", "no.csv: there is no such file"),
        ("name: uniform, n: [1e3, 2_000], d: 2", "file: a, colums: x", "did you mean 'columns'?"),
        ("gonzalez", "!!python/object/apply:os.getpid []", "line 8: a config takes no tags"),
        ("seeds: 2", "plugins: mine.py", "unknown key 'plugins'"),
        ("  - gonzalez", "\t- gonzalez", "line 8: not valid YAML"),
        ("seeds: 2", "seeds:\xa02", "line 9 has a no-break space"),
        ("gonzalez", '"\\Uffffffff"', "not valid YAML"),
        ("seeds: 2", "seeds: 2\n---\nk: 1", "line 11: a second document"),
        ("seeds: 2", "seeds: 1e6", "has 24,000,000 trials (2 datasets × 2 spaces × 2 k"),
        ("d: 2", f"d: {HUNDRED}, seed: {HUNDRED}, a: {HUNDRED}", "the limit is 250,000"),
        ("[3, 010]", "&loop [*loop]", "no anchor &loop"),
        ("[3, 010]", "[" * 5000, "nested more than 20 deep"),
        ("k: [3, 010]", BOMB, "over 50,000 values"),
        ("k: [3, 010]", TOWER, "nested more than 20 deep"),
        ("seeds: 2", "#" * 250_000, "over 250,000 characters"),
        (GOOD, "", "a config must be a mapping"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_one_line_with_its_place(load, old, new, message):
    with pytest.raises(InputError) as refusal:
        load(GOOD.replace(old, new))
    assert message in str(refusal.value)
    assert "c.yaml" in str(refusal.value)


def test_other_encodings_are_named(load):
    with pytest.raises(InputError, match="not UTF-8"):
        load(GOOD.encode("utf-16"))


def test_a_broken_plugin_is_named_once(tmp_path):
    registry = Registry()
    registry.add("broken", lambda: 1 / 0)
    (tmp_path / "c.yaml").write_text(GOOD)
    with pytest.raises(InputError, match="unknown objective") as refusal:
        load_config(tmp_path / "c.yaml", registry)
    assert str(refusal.value).count("broken did not load") == 1


def test_a_checkout_reads_its_own_configs():
    folder = Path(__file__).resolve().parents[2] / "configs"
    assert {*bundled_configs().values()} == {*folder.iterdir()}


@pytest.mark.parametrize(
    "name", sorted(name for name in bundled_configs() if "peers" not in name)
)  # It needs a plugin.
def test_bundled_configs_load_by_name_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config(Path(name), load_registry()).algorithms


WORDS = st.sampled_from(
    [
        *DEFAULTS,
        *("name", "file", "columns", "inner", "base", "n", "eps", "uniform", "weighted"),
        *("merge_reduce", "gonzalez", "linf", "", "~x", "*", "<<", "\0", "1e999", "9" * 5000),
    ]
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
ENTRIES = st.builds(
    lambda key, name, rest: {key: name, **rest},
    st.sampled_from(["name", "file"]),
    WORDS,
    st.dictionaries(WORDS, VALUES, max_size=2),
)
PIECES = st.sampled_from([*"[]{}:,-&*!|>'\"#%@`?\t\n \0\x85é", "&a ", "*a", "<<: ", "\\U", "---\n"])


def loads_or_refuses_in_a_line(load, text):
    try:
        config = load(text)
    except InputError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert all(meaning(config))


@settings(max_examples=150)
@given(
    st.sampled_from(list(DEFAULTS)) | st.sampled_from(["datasets", "algorithms"]), VALUES | ENTRIES
)
def test_fuzzed_values(load, key, value):
    base = {"datasets": "uniform", "k": 2, "algorithms": "gonzalez"}
    loads_or_refuses_in_a_line(load, yaml.safe_dump(base | {key: value}))


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, len(GOOD)), st.integers(0, 4), PIECES), max_size=4))
def test_fuzzed_text(load, edits):
    text = GOOD
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    loads_or_refuses_in_a_line(load, text)


@given(VALUES)
def test_count_is_the_length_of_the_expansion(value):
    assert axes.count(value) == len(list(axes.expand(value)))


PLAIN = st.recursive(
    st.text("abc xy:#-") | st.integers(-(10**9), 10**9) | st.floats(-1e30, 1e30) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abk", min_size=1), inner),
    max_leaves=8,
)


@given(PLAIN, st.booleans())
def test_what_pyyaml_writes_is_read_back(value, flow):
    assert parse(yaml.safe_dump([value, value], default_flow_style=flow)) == [value, value]
