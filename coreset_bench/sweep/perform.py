"""Turns a job into a record, in whatever process it is called."""

import platform
import random
import sys
import traceback
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from coreset_bench.errors import InvalidAnswer, Unfit
from coreset_bench.kernels import CUBIC, use_threads
from coreset_bench.model import Algorithm, Centers, Floats, Metric, Problem, Summary
from coreset_bench.model.answers import checked_stats, is_figure
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.certificate import write_certificate
from coreset_bench.primitives.sampling import farthest_first
from coreset_bench.registry import Item, Registry, load_registry
from coreset_bench.results import SCHEMA, Answer, StoredOptimum
from coreset_bench.results.kept import pack_answer, pack_optimum, unpack_answer
from coreset_bench.results.store import Record
from coreset_bench.score import checked_answer, score
from coreset_bench.score.rough import watching_rough, with_rough
from coreset_bench.sweep.fingerprint import source_hash
from coreset_bench.sweep.jobs import Announce, Job, Named, Rating, Trial
from coreset_bench.sweep.meter import Meter
from coreset_bench.sweep.opened import files_read, watch_files
from coreset_bench.sweep.selection import Selection
from coreset_bench.sweep.shared_data import open_labels, open_shared

MAX_ANSWER_BYTES = 500_000_000  # SQLite takes no record over 1 GB.
MAX_MESSAGE = 500
DWARFS_AN_IMPORT = 60.0  # seconds


class OtherCodeError(RuntimeError):
    def __init__(self, name: str) -> None:
        super().__init__(f"the worker's {name} differs from the one that the sweep began with")


class Performer:
    def __init__(self, data_folder: Path, plugins: tuple[Path, ...]) -> None:
        self._data_folder = data_folder
        self._plugins = plugins
        self._source_hash = cache(source_hash)
        self._open: tuple[object, Problem] | None = None
        self._warm: set[int] = set()
        watch_files()

    def __call__(self, job: Job, announce: Announce) -> Record:
        record = self._attempt(job, announce)
        if files := files_read(job.code.sources):
            record.facts["files"] = files
        return record

    def _attempt(self, job: Job, announce: Announce) -> Record:
        facts: dict[str, Any] = {"cpu": _cpu()}
        try:
            with use_threads(job.threads):
                registry = self._registry(job)
                problem = self._problem(job, registry)
                if isinstance(job.task, Rating):
                    announce("the metric")
                    folder = self._data_folder / job.data_hash
                    return _rating(problem, registry.metrics.get(job.task.metric), job.task, folder)
                if not isinstance(job.task, Trial):
                    announce("the search")
                    return _optimum(problem, job.task)
                algorithm = _same(registry.algorithm, job.task.algorithm)
                return _trial(problem, algorithm, job.task, facts, announce)
        except Unfit as error:
            return Record("skipped", _one_line(str(error)))
        except InvalidAnswer as error:
            return Record("invalid", _one_line(str(error)), facts, _trace())
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Record("error", _one_line(f"{type(error).__name__}: {error}"), facts, _trace())

    def _registry(self, job: Job) -> Registry:
        registry = load_registry(self._plugins)
        for name, expected in job.code.sources.items():
            if self._source_hash(name) != expected:
                raise OtherCodeError(name)
        return registry

    def _problem(self, job: Job, registry: Registry) -> Problem:
        if job.threads not in self._warm:
            self._warm.add(job.threads)
            _start_threads()
        wanted = job.data_hash, job.space, job.objective, job.settings
        if not self._open or self._open[0] != wanted:
            space = _same(registry.space, job.space)
            settings = job.settings | {"objective": _same(registry.objective, job.objective)}
            self._open = wanted, open_shared(self._data_folder / job.data_hash, space, settings)
        return self._open[1]


def _same(find: Callable[..., Item], named: Named) -> Item:
    item = find(named.name, **named.given)
    if Selection(named.name, named.given, item).params != named.params:
        raise OtherCodeError(named.name)
    return item


def _start_threads() -> None:
    points = np.zeros((1 << 18, 2))
    CUBIC.nearest(points, points[:4])
    points[:256].repeat(128, axis=1) @ np.zeros((256, 256))


def _trial(
    problem: Problem, algorithm: Algorithm, trial: Trial, facts: dict[str, Any], announce: Announce
) -> Record:
    if not algorithm.needs.refusal(problem):
        claims = vars(algorithm.claims_for(problem))
        facts["claims"] = {name: np.asarray(value).tolist() for name, value in claims.items()}
    entropy = int(trial.entropy, 16)
    for _ in range(2):
        # A plugin that ignores `rng` for the global generators still repeats.
        random.seed(entropy)
        np.random.seed(entropy % 2**32)  # noqa: NPY002
        rng, modules = np.random.default_rng(entropy), len(sys.modules)
        watched, rough_answers = watching_rough(algorithm)
        announce("the algorithm")
        with Meter() as meter:
            returned = watched(problem, rng)
        # Only a worker's first trial would pay for an import, so a call that made one is repeated.
        if len(sys.modules) == modules or meter.seconds > DWARFS_AN_IMPORT:
            break
    announce("scoring")
    facts |= {"seconds": meter.seconds, "peak_mb": meter.peak_mb}
    answer = checked_answer(problem, returned)
    scored = score(problem, algorithm, answer, np.random.default_rng([entropy, 1]), trial.queries)
    scored = with_rough(scored, problem, rough_answers)
    packed = _packed(problem, scored.centers, answer)
    facts |= {"stats": checked_stats(answer.stats), "answer": zlib.crc32(packed)}
    figures = {name: value for name, value in vars(scored).items() if name in SCHEMA}
    del figures["centers"]
    facts |= {name: SCHEMA[name](value) for name, value in figures.items() if value is not None}
    notes = answer.note if isinstance(answer, Summary) else "", scored.note
    note = _one_line("; ".join(filter(None, notes))) or None
    return Record("ok", note, facts, None, packed if len(packed) <= MAX_ANSWER_BYTES else None)


def _rating(problem: Problem, metric: Metric, task: Rating, folder: Path) -> Record:
    if task.answer is None:
        raise Unfit("the answer was too large to store")
    answer = unpack_answer(task.answer)
    if answer.indices is not None and problem.source_rows is not None:
        answer = replace(answer, indices=problem.source_rows.searchsorted(answer.indices))
    labels = open_labels(folder, task.labels_hash) if task.labels_hash else None
    if not is_figure(value := metric.function(problem, answer, labels)):
        raise InvalidAnswer(f"it gave {value!r:.50}, and not a number")
    return Record("ok", None, {"value": float(value), "answer": zlib.crc32(task.answer)})


def _packed(problem: Problem, centers: Floats, answer: Centers | Summary) -> bytes:
    if isinstance(answer, Summary):
        rows = None if answer.indices is None else problem.user_rows(answer.indices)
        return pack_answer(Answer(centers, (), np.asarray(answer.points), answer.weights, rows))
    try:
        return pack_answer(Answer(centers, answer.rounds))
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidAnswer(f"rounds must be Round(net, centers, radius): {error}") from None


def _optimum(problem: Problem, seconds: float) -> Record:
    best = find_optimum(problem, Budget(seconds=seconds))
    rows, scales, written = best.witness, problem.given_scales, write_certificate(best)
    fits = len(written.content) <= MAX_ANSWER_BYTES
    stored = StoredOptimum(
        best.centers,
        float(best.lower),
        float(best.upper),
        best.proof,
        None if rows is None else problem.user_rows(rows),
        None if rows is None or problem.space.lookup else np.asarray(problem.points[rows], float),
        None if rows is None or scales is None else scales[rows],
        _reference_curve(problem),
        written.claim if fits else None,
    )
    facts = {"lower": stored.lower, "upper": stored.upper, "time_limit": seconds}
    return Record("ok", None, facts, None, pack_optimum(stored, written.content if fits else None))


def _reference_curve(problem: Problem) -> Floats | None:
    """Farthest-first's cost at each number of centres, as far as about a second's work goes."""
    if problem.objective.sums or problem.family or problem.gamma < 1 or problem.sites_given:
        return None
    affordable = 10**9 // problem.points.size if problem.space.kernel else 0
    if problem.d <= 3:  # There, a pick reads only the rows near it.
        affordable *= 16
    count = min(problem.n, 8192, max(16 * problem.k, affordable))
    radii = farthest_first(problem, count + 1)[1][1:]
    return radii if len(radii) == count else np.append(radii, 0.0)


def _one_line(text: str) -> str:
    return _storable(" ".join(str(text).split())[:MAX_MESSAGE])


def _trace() -> str:
    return _storable(traceback.format_exc())


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


@cache
def _cpu() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
