"""What `run` prints: the closing table, or a dry run's list of trials."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from textwrap import wrap

from coreset_bench.cli.render import WIDTH
from coreset_bench.cli.run_parts import Parts
from coreset_bench.optimum import is_proved
from coreset_bench.results import FAILED
from coreset_bench.results.folder import stored_optimum
from coreset_bench.results.measures import BELOW_ONE_NOTE
from coreset_bench.results.names import Names, Row
from coreset_bench.results.schema import REPORT_FILE, TABLE_FILE
from coreset_bench.score.measure import EXACT
from coreset_bench.sweep.config import Config
from coreset_bench.sweep.rows import shows_false_bound
from coreset_bench.sweep.runner import Tally
from coreset_bench.wording import count_text, number_text, printable, span_text

POSED = (
    "dataset", "dataset_params", "space", "space_params", "objective", "objective_params", "k",
    "gamma", "centers",
)  # fmt: skip
MAX_PROBLEMS = 60
MAX_MESSAGES = 12


def trial_list(rows: list[Row]) -> Iterator[str]:
    names = Names(rows)
    for problem in _groups(rows, "problem_id"):
        yield names.problem(problem[0])
        for row in problem:
            state = "cached" if row["cached"] else "to run"
            yield f"  {state}  {names.algorithm(row)} seed={row['seed']}"
    cached = sum(row["cached"] for row in rows)
    yield f"{count_text(len(rows), 'trial')}: {cached:,} cached, {len(rows) - cached:,} to run."


def closing_lines(rows: list[Row], cached: int, config: Config, folder: Path) -> Iterator[str]:
    names = Names(rows)
    nets = {each.name for each in config.algorithms if each.item.innermost.error_kind == "net"}
    parts = Parts(names, nets, cache(partial(stored_optimum, folder)))
    # An algorithm with a slack of its own stands beside the others, as OPT is the same.
    slacks = {settings["slack"] for settings in config.settings}
    problems = _groups(rows, *POSED) if len(slacks) == 1 else _groups(rows, "problem_id")
    for problem in problems[:MAX_PROBLEMS]:
        ran = (row for row in problem if row["status"] != "skipped")
        if variants := _groups(ran, "algorithm", "params", "threads", "slack"):
            yield from wrap(names.problem(problem[0]), WIDTH, subsequent_indent="    ")
            yield from _optimum(problem)
            yield from parts.lines(variants, problem[0]["slack"])
    if len(problems) > MAX_PROBLEMS:
        yield f"{count_text(len(problems) - MAX_PROBLEMS, 'more problem')} in {TABLE_FILE}."
    yield from _legend([row for row in rows if row["status"] == "ok"])
    yield from _messages(rows)
    statuses = Counter(row["status"] for row in rows)
    counts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    yield f"{count_text(len(rows), 'trial')} ({cached:,} cached): {counts}."
    for name in (TABLE_FILE, REPORT_FILE):
        if (folder / name).exists():
            yield printable(str(folder / name))


def _legend(rows: list[Row]) -> Iterator[str]:
    if not rows:
        return
    ranged = any(row["alpha"] and not is_proved(row["alpha_min"], row["alpha"]) for row in rows)
    yield "Means over seeds, and median times." + " The true α lies in its range." * ranged
    if any(row["slack"] or row["beta"] > 1 for row in rows):
        yield BELOW_ONE_NOTE
    if kinds := {row["error_kind"] for row in rows if row["size"]}:
        searched = " An error is the worst that a search found." * bool(kinds - {EXACT, None})
        yield f"A summary's α is that of k centres solved on it.{searched}"


def _groups(rows: Iterable[Row], *keys: str) -> list[list[Row]]:
    groups: dict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return list(groups.values())


def _optimum(problem: list[Row]) -> Iterator[str]:
    if row := next((row for row in problem if row["opt_upper"] is not None), None):
        lower, upper = row["opt_lower"], row["opt_upper"]
        if any(map(shows_false_bound, problem)):
            yield f"Error: the lower bound on OPT, {lower:.6g}, is above a trial's cost"
        elif is_proved(lower, upper):
            yield f"OPT = {number_text(upper, 6, padded=False)}, proved"
        else:
            yield f"OPT is in {span_text(lower, upper, 6)}"


def progress_of(tally: Tally) -> tuple[str, int, int]:
    failed = f", {tally.failed:,} failed" if tally.failed else ""
    searching = ", finding an optimum" if tally.searching else ""
    text = f"{tally.finished:,} of {tally.total:,} trials{failed}{searching}"
    return text, tally.finished, tally.total + tally.searching


def _messages(rows: list[Row]) -> Iterator[str]:
    noted = _groups((row for row in rows if row["message"]), "status", "algorithm", "message")
    noted.sort(key=lambda same: same[0]["status"] not in FAILED)
    for same in noted[:MAX_MESSAGES]:
        row = same[0]
        status = "note" if row["status"] == "ok" else row["status"]
        message = row["message"].removeprefix(f"{row['algorithm']} ")
        line = f"{status}: {row['algorithm']} ({count_text(len(same), 'trial')}): {message}"
        yield from wrap(printable(line), WIDTH, subsequent_indent="    ")
    if len(noted) > MAX_MESSAGES:
        yield f"{count_text(len(noted) - MAX_MESSAGES, 'more message')} in {TABLE_FILE}."
