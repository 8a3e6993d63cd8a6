import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import coreset_bench as cb
from coreset_bench.api import parts as partitions
from coreset_bench.kernels import use_threads
from coreset_bench.primitives import merge_reduce as tree
from support.cluster import local_cluster
from support.commands import printed, refusal, result_of

ROWS = 3000
REDUCE = "reduce 'parts/*.parquet' -k 3 --size 50"
PLUGIN = """
import numpy as np
from coreset_bench import Algorithm, Summary, hookimpl

def only_mean(problem, rng):
    mean = np.average(problem.points, axis=0, weights=problem.weights)
    return Summary(mean[None], np.array([problem.total_weight]))

@hookimpl
def coreset_bench_algorithms():
    return [Algorithm("only_mean", only_mean)]
"""


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Three files that together make several partitions."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(partitions, "CHUNK_CELLS", 1400)
    monkeypatch.setattr(tree.Tree, "leaf_rows", lambda self, d: 1400 // d)
    rng = np.random.default_rng(0)
    columns = {"x": rng.normal(size=ROWS), "y": rng.normal(size=ROWS)}
    frame = pl.DataFrame({"name": [f"n{row:05}" for row in range(ROWS)], **columns})
    Path("parts").mkdir()
    for at, part in enumerate(frame.iter_slices(1000)):
        part.write_parquet(f"parts/{at}.parquet")
    return frame


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    (plugin := tmp_path_factory.mktemp("plugin") / "reduce_draft.py").write_text(PLUGIN)
    return f"reduce 'parts/*.parquet' -k 1 --plugin {plugin} --algorithm only_mean"


@pytest.mark.parametrize("name", ["out.parquet", "out.csv", "out.tsv.gz"])
def test_out_holds_the_original_rows(table, name):
    assert "3,000 rows in 3 files Coordinates: x, y" in printed(f"{REDUCE} --out {name}")
    separator = "\t" if "tsv" in name else ","
    out = pl.read_parquet(name) if "parquet" in name else pl.read_csv(name, separator=separator)
    assert 25 < len(out) <= 50
    assert out.drop("row", "weight").equals(table[out["row"]])
    assert out["weight"].sum() == pytest.approx(ROWS, rel=0.3)


@pytest.mark.parametrize("columns", ["x,y", "y,x"])
def test_rows_that_are_all_coordinates(table, columns):
    table = table.select("x", pl.col("y").cast(pl.Float32))
    table.write_parquet("bare.parquet")
    printed(f"reduce bare.parquet -k 3 --size 50 --columns {columns} --out out.parquet")
    out = pl.read_parquet("out.parquet")
    assert out.drop("row", "weight").equals(table[out["row"]])
    assert out.schema["y"] == pl.Float32


def test_the_format_does_not_change_the_summary(table):
    table.write_csv("all.csv")
    np.save("all.npy", table.drop("name").to_numpy())
    expected = result_of(REDUCE)
    for name in ("all.csv", "all.npy"):
        found = result_of(f"reduce {name} -k 3 --size 50")
        assert (found["indices"], found["weights"]) == (expected["indices"], expected["weights"])


def test_threads_do_not_change_the_summary():
    with use_threads(1):
        alone = result_of(REDUCE)
    with use_threads(3):
        assert result_of(REDUCE) == alone


def test_a_cluster_gives_the_same_summary(tmp_path, monkeypatch, drafted):
    pytest.importorskip("distributed")
    monkeypatch.undo()  # The workers have the real sizes, at which this file has five parts.
    monkeypatch.chdir(tmp_path)
    np.save("wide.npy", np.random.default_rng(0).random((4500, 1024), np.float32))
    with local_cluster(tmp_path) as (address, _):
        for line in ("reduce wide.npy -k 3 --size 20", drafted):
            assert result_of(f"{line} --scheduler {address}") == result_of(line)
        unfit = f"{REDUCE} --algorithm lightweight --gamma 0.5 --json --scheduler {address}"
        assert "needs gamma = 1" in refusal(unfit)


def test_the_users_weights_are_kept_beside_the_new_ones(table):
    table.with_columns(weight=pl.int_range(ROWS) % 2 * 5).write_csv("all.csv")
    printed("reduce all.csv -k 3 --size 50 --weight weight --out out.csv")
    out = pl.read_csv("out.csv")
    assert (out["weight"] == 5).all()
    assert (out["reduce_row"] % 2 == 1).all()
    assert out["reduce_weight"].sum() == pytest.approx(2.5 * ROWS, rel=0.3)


def test_a_summary_of_new_points(table, drafted):
    printed(f"{drafted} --out out.csv")
    expected = (table["x"].mean(), table["y"].mean(), ROWS)
    assert pl.read_csv("out.csv").rows() == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (REDUCE, "--out FILE"),
        (f"{REDUCE} --out parts/1.parquet", "is an input"),
        (f"{REDUCE} --out parts/summary.parquet", "would become an input"),
        (f"{REDUCE} --json --size 0", "size"),
        ("reduce 'parts/*' -k 3 --json --algorithm gonzalez", "finds centres"),
    ],
)
def test_refusals(line, cause):
    assert cause in refusal(line)


def test_a_bad_last_file_leaves_no_output():
    pl.DataFrame({"name": ["z"], "x": [1.0], "y": [np.nan]}).write_parquet("parts/9.parquet")
    assert "9.parquet: row 1, column 'y'" in refusal(f"{REDUCE} --out out.csv")
    assert [path.name for path in Path().iterdir()] == ["parts"]


def test_ctrl_c_does_not_wait_for_a_part():
    waiting = 'print("begun", flush=True); __import__("time").sleep(600); mean ='
    Path("endless.py").write_text(PLUGIN.replace("mean =", waiting))
    line = "reduce parts/*.parquet -k 3 --json --plugin endless.py --algorithm only_mean"
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from coreset_bench.cli import main; main()"
    )
    command = [sys.executable, "-c", script, *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().startswith(b"begun")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 1
        finally:
            process.kill()


def test_python_picks_the_same_rows_as_the_command(tmp_path, monkeypatch):
    monkeypatch.undo()  # At the real sizes of parts and leaves.
    points = np.random.default_rng(0).normal(size=(700_000, 2))
    monkeypatch.chdir(tmp_path)
    np.save("points.npy", points)
    printed("reduce points.npy -k 5 --size 200 --seed 3 --out small.parquet")
    written = pl.read_parquet("small.parquet").to_numpy()
    summary = cb.reduce(points, 5, size=200, seed=3)
    expected = np.column_stack([summary.points, summary.weights])
    assert sorted(map(tuple, written[:, [0, 1, -1]])) == sorted(map(tuple, expected))
