"""What a worker is asked to do, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from coreset_bench.results.store import Record
from coreset_bench.score import Queries
from coreset_bench.sweep.fingerprint import Code

Stage: TypeAlias = Literal["set-up", "the algorithm", "scoring", "the metric", "the search"]
Announce: TypeAlias = Callable[[Stage], None]

GRACE = 60.0


@dataclass(frozen=True, slots=True)
class Named:
    name: str
    given: dict[str, Any]
    params: str
    """Filled in, as JSON."""


@dataclass(frozen=True, slots=True)
class Trial:
    algorithm: Named
    seed: int
    entropy: str
    """In hexadecimal; it seeds the generator."""
    queries: Queries
    written: str
    """The algorithm's parameters, with any multiples of k as the config has them."""


@dataclass(frozen=True, slots=True)
class Rating:
    """A metric, of a trial's stored answer."""

    metric: str
    trial_id: str
    labels_hash: str | None
    answer: bytes | None = None
    """Fetched only when the job is handed out."""


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    code: Code
    data_hash: str
    space: Named
    objective: Named
    settings: dict[str, Any]
    """k, gamma, slack and centers."""
    threads: int
    task: Trial | Rating | float
    """A trial, a metric of one, or the seconds in which to find the optimum."""


@dataclass(frozen=True)
class Limits:
    timeout: float
    memory_mb: float | None

    def seconds(self, job: Job, stage: Stage) -> float:
        """`timeout` is for the algorithm alone. The other stages are only kept from hanging."""
        if stage == "the algorithm":
            return self.timeout
        return self.timeout + GRACE + (job.task if isinstance(job.task, float) else 0.0)


class Backend(Protocol):
    """Somewhere to run jobs. `call` blocks, and is called from up to `slots` threads at once."""

    @property
    def slots(self) -> int:
        """0 where jobs must run in the caller's own thread."""

    def call(self, job: Job) -> Record: ...

    def close(self) -> None:
        """Ends any job that is still running."""
