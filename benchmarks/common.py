"""What the benchmark scripts share: timing, a table of figures against targets, and data."""

import gzip
import math
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[2] / "shared" / "data"
FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
WORDNET = Path("/usr/share/wordnet")

# name -> (file, np.loadtxt's options)
REAL_SETS = {
    "bunny": ("bunny.xyz", {}),
    "skin": ("Skin_NonSkin.txt", {"usecols": range(3)}),
    "letter": ("letter.txt", {"skiprows": 1}),
    "mnist": ("mnist_5k.csv.gz", {"delimiter": ",", "usecols": range(784)}),
}


def best_of(call: Callable[[], object], repeats: int = 5, patience: float = 2.0) -> float:
    """The least seconds of `repeats` calls; past `patience` seconds, three are enough.

    A virtual machine can take seconds to supply fresh memory, which the first calls pay for.
    """
    best, deadline = math.inf, time.perf_counter() + patience
    for done in range(1, repeats + 1):
        start = time.perf_counter()
        call()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline and done >= 3:
            break
    return best


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    """Each wants a whole CPU, until the block or this process ends."""
    loop = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"
    processes = [subprocess.Popen([sys.executable, "-S", "-c", loop]) for _ in range(count)]
    try:
        time.sleep(0.2)
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def reference_file(name: str) -> Path:
    """A file of the reference data, which is not part of the project."""
    if not (DATA / name).exists():
        sys.exit(f"this benchmark needs {DATA / name}")
    return DATA / name


def real_points(name: str) -> np.ndarray:
    """One of REAL_SETS, "cities" or "kdd", in float64; or "fashion" or "glosses", in float32."""
    import polars as pl

    if name == "fashion":
        pixels = np.frombuffer(gzip.decompress(FASHION.read_bytes()), np.uint8, offset=16)
        return pixels.reshape(-1, 784).astype(np.float32)
    if name == "glosses":
        return _glosses()
    if name == "cities":
        frame = pl.read_csv(reference_file("cities.csv.gz"), columns=["longitude", "latitude"])
    elif name == "kdd":
        file = reference_file("kddcup.data_10_percent.gz")
        frame = pl.read_csv(file, has_header=False).select(pl.selectors.numeric())
    else:
        file, options = REAL_SETS[name]
        return np.loadtxt(reference_file(file), **options)
    return np.ascontiguousarray(frame.to_numpy(), np.float64)


def clustered_vectors(n: int = 10**6, d: int = 384, clusters: int = 2000) -> np.ndarray:
    """Unit vectors in float32, in clusters of uneven sizes that are as wide as they are apart."""
    rng = np.random.default_rng(0)
    middles, shares = rng.standard_normal((clusters, d), np.float32), rng.lognormal(size=clusters)
    points = rng.standard_normal((n, d), np.float32)
    for part in np.array_split(points, 1 + n // 10_000):
        part += middles[rng.choice(clusters, len(part), p=shares / shares.sum())]
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    return points


def _glosses() -> np.ndarray:
    """WordNet's definitions, each the normalised mean of its tokens' rows in WordLlama's table."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    wheel = Path(find_spec("wordllama").origin).parent
    (table,) = load_file(wheel / "weights" / "l2_supercat_256.safetensors").values()
    tokenizer = Tokenizer.from_file(str(wheel / "tokenizers/l2_supercat_tokenizer_config.json"))
    lines = (line for file in sorted(WORDNET.glob("data.*")) for line in file.open())
    texts = [line.partition("|")[2].strip() for line in lines if line[0] != " "]
    tokens = tokenizer.encode_batch(texts, add_special_tokens=False)
    means = np.array([table[each.ids].mean(axis=0, dtype=np.float32) for each in tokens])
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


class Table:
    """Prints a Markdown table a row at a time; the last column says if the target was met."""

    def __init__(self, title: str, *columns: str) -> None:
        self.missed = 0
        print(f"\n### {title}\n\n| {' | '.join(columns)} | Met |\n{'|---' * (len(columns) + 1)}|")

    def row(self, *cells: object, met: bool | None = None) -> None:
        self.missed += met is not None and not met
        verdict = "" if met is None else "yes" if met else "**no**"
        print(f"| {' | '.join(map(_text, cells))} | {verdict} |", flush=True)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
