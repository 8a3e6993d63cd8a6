"""What a sweep has to do, and what it has done."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from typing import Any, TypeAlias

from coreset_bench.errors import unknown_name
from coreset_bench.optimum import is_proved
from coreset_bench.results import FAILED, DatasetInfo, Info
from coreset_bench.results.schema import MetricInfo
from coreset_bench.results.store import Outlines, Record
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.jobs import Job, Rating, Trial
from coreset_bench.sweep.opened import unchanged
from coreset_bench.sweep.plan import Loaded, Planned
from coreset_bench.sweep.rows import finished_rows

Force: TypeAlias = bool | tuple[str, ...]
"""Everything runs again, or the trials of these algorithms."""


class Ledger:
    def __init__(self, config: Config, stored: Outlines, force: Force) -> None:
        self.config, self._force = config, force
        used = {name for each in config.algorithms for name in _names_in(each.name, each.params)}
        for name in sorted({*force} - used if isinstance(force, tuple) else ()):
            raise unknown_name("algorithm of this config", name, used)
        self.problems: list[Planned] = []
        self.done: dict[str, Record] = {}
        self._stored = stored
        self._datasets: dict[DatasetInfo, None] = {}

    def add(self, loaded: Loaded) -> None:
        self._datasets[loaded.info] = None
        self.problems += loaded.problems
        for problem in loaded.problems:
            for job in problem.jobs:
                key, record = self._stored.get(job.id, (None, None))
                if record and key == job.code.key and self._is_current(job, record):
                    self.done[job.id] = record

    def _is_current(self, job: Job, record: Record) -> bool:
        task, facts = job.task, record.facts
        if self._force is True or record.status in FAILED or not unchanged(facts.get("files", {})):
            return False
        if isinstance(task, Trial):
            name, params = task.algorithm.name, task.algorithm.params
            return not self._force or {*self._force}.isdisjoint(_names_in(name, params))
        if isinstance(task, Rating):  # The trial may have run again since, with another answer.
            trial = self.done.get(task.trial_id)
            return bool(trial and facts.get("answer") in (None, trial.facts.get("answer")))
        is_ok = record.status == "ok"
        return not is_ok or is_proved(facts["lower"], facts["upper"]) or facts["time_limit"] >= task

    def finish(self, job: Job, record: Record) -> None:
        self.done[job.id] = record.outline

    def due(self, problem: Planned) -> Iterator[Job]:
        """The jobs that can start now. An optimum waits until some trial has a cost to divide."""
        records = [self.done.get(job.id) for job in problem.trials]
        if problem.optimum.id not in self.done and any(r and r.status == "ok" for r in records):
            yield problem.optimum
        yield from (job for job in problem.trials if job.id not in self.done)
        for trial, record in zip(problem.trials, records, strict=True):
            ratings = problem.ratings.get(trial.id, ()) if record and record.status == "ok" else ()
            yield from (job for job in ratings if job.id not in self.done)

    def rows(self) -> list[dict[str, Any]]:
        return [row for problem in self.problems for row in finished_rows(problem, self.done)]

    def info(self, owners: set[str], source: str) -> Info:
        versions = {"python": platform.python_version()}
        for owner in sorted(owners):
            with suppress(metadata.PackageNotFoundError):  # A draft is a file, with no version.
                versions[owner] = metadata.version(owner)
        cpus = {record.facts["cpu"] for record in self.done.values() if "cpu" in record.facts}
        return Info(
            self.config.path.stem,
            self.config.text,
            sum(len(problem.trials) for problem in self.problems),
            versions,
            ", ".join(sorted(cpus)),
            list(self._datasets),
            {problem.columns["problem_id"]: problem.info for problem in self.problems},
            sorted({each.name for each in self.config.algorithms if each.item.is_reference}),
            source,
            {
                each.name: MetricInfo(each.title or each.name, each.higher_is_better)
                for each in self.config.metrics
            },
        )


def _names_in(name: str, params: str) -> list[str]:
    """An algorithm's, and those of the stages among its parameters."""
    names = [name]

    def note(entry: dict[str, Any]) -> None:
        names.extend([entry["name"]] if isinstance(entry.get("name"), str) else [])

    json.loads(params, object_hook=note)
    return names
