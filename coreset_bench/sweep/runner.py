"""A whole sweep: load, skip what is cached, run the rest, and publish."""

import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from coreset_bench.errors import InputError
from coreset_bench.kernels import usable_cpus
from coreset_bench.registry import Registry
from coreset_bench.results import FAILED, make_preview
from coreset_bench.results.kept import pack
from coreset_bench.results.recorder import Recorder, recorded
from coreset_bench.results.store import Record
from coreset_bench.results.writing import publish
from coreset_bench.sweep.cluster import Cluster
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.dispatch import dispatch
from coreset_bench.sweep.fingerprint import Fingerprints
from coreset_bench.sweep.home import source_of
from coreset_bench.sweep.jobs import Backend, Job, Limits, Rating
from coreset_bench.sweep.ledger import Force, Ledger
from coreset_bench.sweep.local import InProcess, Pool
from coreset_bench.sweep.plan import Loaded, plan
from coreset_bench.sweep.rows import planned_row, shows_false_bound
from coreset_bench.sweep.shared_data import share, share_labels

Rows: TypeAlias = list[dict[str, Any]]

SCRATCH = ".coreset-bench-data"
PUBLISH_SECONDS = 60.0


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    in_process: bool = False
    force: Force = False
    plugins: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs >= 1):
            raise InputError(f"jobs must be a whole number, at least 1, not {self.jobs!r}")
        if self.scheduler and self.in_process:
            raise InputError("trials run either in this process or on a scheduler, not both")


@dataclass
class Tally:
    """Trials so far. `total` and `finished` count the cached ones."""

    total: int
    cached: int
    finished: int
    failed: int = 0
    failed_others: int = 0
    """Optima and metrics."""
    searching: int = 0
    """Optima that are due or being found."""


def list_trials(config: Config, registry: Registry, folder: Path, force: Force) -> Rows:
    """A row for each trial, with `cached`. Nothing is run or written."""
    ledger = Ledger(config, recorded(folder), force)
    for loaded in plan(config, Fingerprints(registry)):
        ledger.add(loaded)
    return [
        planned_row(problem, job) | {"cached": job.id in ledger.done}
        for problem in ledger.problems
        for job in problem.trials
    ]


class Sweep:
    def __init__(
        self, config: Config, registry: Registry, options: Options, folder: Path, store: Recorder
    ) -> None:
        self._config, self._options, self._folder, self._store = config, options, folder, store
        self._code = Fingerprints(registry)
        self._stored = {} if options.force is True else store.outlines()
        self._ledger = Ledger(config, self._stored, options.force)
        self._scratch = (folder / SCRATCH).absolute()

    def run(self, watch: Callable[[Tally], None]) -> tuple[Rows, Tally]:
        ledger = self._ledger
        with _emptied(self._scratch):
            for loaded in plan(self._config, self._code):
                ledger.add(loaded)
                self._keep(loaded)
            trials = [job for problem in ledger.problems for job in problem.trials]
            cached = sum(job.id in ledger.done for job in trials)
            tally = Tally(len(trials), cached, cached)
            due = {job.id: job for each in ledger.problems for job in ledger.due(each)}.values()
            if due:
                self._work(deque(sorted(due, key=lambda job: job.threads)), tally, watch)
        rows = self._publish()
        tally.failed_others += len({row["problem_id"] for row in rows if shows_false_bound(row)})
        return rows, tally

    def _keep(self, loaded: Loaded) -> None:
        """Save what is needed of a data set, before it leaves memory."""
        folder = self._scratch / loaded.info.hash
        due = (job for problem in loaded.problems for job in self._ledger.due(problem))
        if any(due):
            if not folder.exists():
                share(loaded.problem, folder)
            if loaded.labels is not None and loaded.labels_hash:
                share_labels(loaded.labels, loaded.labels_hash, folder)
        id = loaded.problems[0].info.preview_id
        if id and id not in self._stored:
            problem = loaded.problem
            preview = make_preview(problem.points, problem.given_scales, loaded.column_names)
            self._store.put(id, "", Record("ok", arrays=pack(vars(preview))))
            self._stored[id] = "", Record("ok")

    def _work(self, queue: deque[Job], tally: Tally, watch: Callable[[Tally], None]) -> None:
        ledger = self._ledger
        optima = {job.id: problem.optimum for problem in ledger.problems for job in problem.trials}
        searched = {job.id for job in queue if isinstance(job.task, float)}
        tally.searching = len(searched)
        ratings = {id: jobs for problem in ledger.problems for id, jobs in problem.ratings.items()}
        published = time.monotonic()

        def start(job: Job) -> Job:
            if not isinstance(job.task, Rating):
                return job
            trial = self._store.get(job.task.trial_id)
            return replace(job, task=replace(job.task, answer=trial.arrays if trial else None))

        def finish(job: Job, record: Record) -> None:
            nonlocal published
            self._store.put(job.id, job.code.key, record)
            ledger.finish(job, record)
            if optimum := optima.get(job.id):
                tally.finished += 1
                tally.failed += record.status in FAILED
                wanted = record.status == "ok" and optimum.id not in ledger.done
                queue.extendleft(ratings.get(job.id, ()) if record.status == "ok" else ())
                if wanted and optimum.id not in searched:
                    searched.add(optimum.id)
                    queue.appendleft(optimum)
                    tally.searching += 1
            else:
                tally.searching -= isinstance(job.task, float)
                tally.failed_others += record.status in FAILED
            watch(tally)
            if time.monotonic() - published > PUBLISH_SECONDS:
                self._publish()
                published = time.monotonic()

        with closing(self._backend()) as backend:
            # Stale rows leave the table and the store before any new one arrives.
            self._publish()
            planned = {job.id for problem in ledger.problems for job in problem.jobs}
            self._store.forget(planned - ledger.done.keys())
            watch(tally)
            try:
                dispatch(queue, backend, start, finish)
            except (KeyboardInterrupt, InputError):
                self._publish()
                raise

    def _backend(self) -> Backend:
        config, options = self._config, self._options
        limits = Limits(config.timeout, config.memory_limit_mb)
        if options.scheduler:
            drafts = options.plugins, self._code.files_beside(options.plugins)
            threads = max(config.threads)
            return Cluster(options.scheduler, options.jobs, threads, limits, self._scratch, *drafts)
        cores = usable_cpus()
        if max(config.threads) > cores:
            raise InputError(f"threads is {max(config.threads)}, but there are {cores} cores")
        if options.in_process:
            return InProcess(self._scratch, options.plugins)
        import polars as pl

        # polars also sees a quota on a cgroup inside the container's, such as systemd's.
        jobs = options.jobs or max(pl.thread_pool_size() // min(config.threads), 1)
        slots = min(jobs, cores // min(config.threads))
        return Pool(slots, cores, limits, self._scratch, options.plugins)

    def _publish(self) -> Rows:
        self._store.settle()
        rows, source = self._ledger.rows(), source_of(self._config, self._folder)
        publish(self._folder, self._ledger.info(self._code.owners, source), rows)
        return rows


@contextmanager
def _emptied(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)  # A killed run leaves it behind.
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
