"""What a sweep has to do, and what it has done."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from typing import Any

from coreset_bench.optimum import is_proved
from coreset_bench.results import FAILED, DatasetInfo, Info
from coreset_bench.results.store import Outlines, Record
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.jobs import Job, Trial
from coreset_bench.sweep.opened import unchanged
from coreset_bench.sweep.plan import Loaded, Planned
from coreset_bench.sweep.rows import finished_rows


class Ledger:
    def __init__(self, config: Config, stored: Outlines) -> None:
        self.config = config
        self.problems: list[Planned] = []
        self.done: dict[str, Record] = {}
        self._stored = stored
        self._datasets: dict[DatasetInfo, None] = {}

    def add(self, loaded: Loaded) -> None:
        self._datasets[loaded.info] = None
        self.problems += loaded.problems
        for problem in loaded.problems:
            for job in (problem.optimum, *problem.trials):
                key, record = self._stored.get(job.id, (None, None))
                if record and key == job.code.key and _reusable(job, record):
                    self.done[job.id] = record

    def finish(self, job: Job, record: Record) -> None:
        self.done[job.id] = record.outline

    def due(self, problem: Planned) -> Iterator[Job]:
        """The jobs that can start now. An optimum waits until some trial has a cost to divide."""
        records = [self.done.get(job.id) for job in problem.trials]
        if problem.optimum.id not in self.done and any(r and r.status == "ok" for r in records):
            yield problem.optimum
        yield from (job for job in problem.trials if job.id not in self.done)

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
        )


def _reusable(job: Job, record: Record) -> bool:
    if not unchanged(record.facts.get("files", {})):
        return False
    if record.status != "ok" or isinstance(job.task, Trial):
        return record.status not in FAILED
    facts = record.facts
    return bool(is_proved(facts["lower"], facts["upper"]) or facts["time_limit"] >= job.task)
