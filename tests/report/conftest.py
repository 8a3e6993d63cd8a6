import shutil

import numpy as np
import pytest

from coreset_bench.model import Claims, Round
from coreset_bench.report.contents import Contents
from coreset_bench.report.study import load_study
from coreset_bench.results import Answer, StoredOptimum
from support.browsers import chromium
from support.runs import make_run, seeds


@pytest.fixture
def tables(tmp_path):
    """Rows in, and the report's tables out by name, as the text that a reader sees."""

    def read(rows=None, folders=(), **options):
        study = load_study(folders or [make_run(tmp_path / "run", rows, **options)])
        return {
            table.name: [
                dict(zip(table.shown.columns, row, strict=True))
                for row in zip(*table.texts(), strict=True)
            ]
            for table in Contents(study).tables()
        }

    return read


@pytest.fixture(scope="module")
def browser(lacking):
    with chromium(shutil.which("chromium") or lacking("chromium is not on PATH")) as found:
        yield found


@pytest.fixture(scope="session")
def planar_run(tmp_path_factory):
    """Nine points in three clumps, which `loop` removes in three rounds: five, three, then one."""
    clumps = [
        np.array([[0, 0], [1, 1], [-1, 1], [1, -1], [-1, -1]], float),
        np.array([[10, 0], [11, 1], [9, -1]], float),
        np.array([[5, 8]], float),
    ]
    left = (4, 1, 0)
    rounds = [Round(c[:2], c[:1], 1.0, rest) for c, rest in zip(clumps, left, strict=True)]
    points, centers = np.vstack(clumps), np.vstack([clump[:1] for clump in clumps])
    optimum = StoredOptimum(
        np.array([[2.0, 3.5], [10, 0]]),
        4.5,
        4.5,
        "witness",
        np.array([4, 6, 8]),
        points[[4, 6, 8]],
        farthest_first=np.array([11.0, 8, 2, 1.5]),
    )
    rows = []
    for dataset, k in (("clumps", 2), ("clumps", 3), ("other", 2)):
        shared = {"dataset": dataset, "k": k, "n": 9, "opt_lower": 4.5, "opt_upper": 4.5}
        loop = {"algorithm": "loop", "rounds": 3, "answer": Answer(centers, rounds)}
        loop["n_centers"] = k + 1  # With no more than k, its cost would refute the bound.
        rows += seeds([1.0, 1.1], **shared, **loop, claims=Claims(alpha=1, rounds=2))
        rows += seeds([9.0, 12.0 - k], **shared, algorithm="boast", claims=Claims(alpha=2))
    return make_run(
        tmp_path_factory.mktemp("runs") / "clumps", rows, points=points, optimum=optimum
    )
