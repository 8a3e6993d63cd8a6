"""The steps of `verify`, and what it prints."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import wrap
from typing import Any

import click

from coreset_bench.api.verify import note, read_head, space_of, verify_with
from coreset_bench.cli import file_request
from coreset_bench.cli.render import WIDTH, progress, table
from coreset_bench.data import READ_OPTIONS, ReadOptions, check_options
from coreset_bench.data.beside import open_source, read_listed
from coreset_bench.errors import InputError
from coreset_bench.optimum import is_proved
from coreset_bench.registry import load_with_drafts
from coreset_bench.verify.check import Checked
from coreset_bench.verify.problem import LARGEST
from coreset_bench.wording import count_text, floor_text, number_text, percent_text, printable

SHOWN = "columns", "weight"  # The description of the file has these.


def of_file(
    proof: Path, file: str, given: dict[str, Any], plugins: tuple[Path, ...], as_json: bool
) -> None:
    registry, head = load_with_drafts(plugins), read_head(proof)
    asked = note(head, "reading") | {name: given[name] for name in given.keys() & READ_OPTIONS}
    space, options = space_of(head, registry), ReadOptions(**check_options(asked), as_flags=True)
    source = open_source(file, options, space, file_request.beside("rows", given))
    listed = file_request.beside("sites", given)
    sites = read_listed(listed, source, space).points if listed else None
    with progress() as show:
        data = source.load(lambda rows: show(f"Read {rows:,} rows"))
        show("Checking")
        graph = space.on(data.edges) if space.is_on_edges else None
        checked = verify_with(registry, proof, data.points, data.weights, sites, graph)
    reported = float(head.floats("note_solver_bound")) if "note_solver_bound" in head else 0.0
    if as_json:
        click.echo(file_request.as_json(vars(checked) | {"unchecked_solver_bound": reported}))
        return
    heading = file_request.description(
        source, replace(space, scaled=checked.scaled), len(data.points)
    )
    spelt = [source.options.spell(*each) for each in asked.items() if each[0] not in SHOWN]
    reading = [printable(f"Read with: {' '.join(spelt)}")] if spelt else []
    body = (line for sentence in _sentences(checked, reported) for line in wrap(sentence, WIDTH))
    problem = f"Problem: {_problem(checked, data.points.shape[1])}"
    click.echo("\n".join([*heading, *reading, problem, "", *body]))


def _problem(checked: Checked, d: int) -> str:
    """From what was checked, and not from the file's notes."""
    width = checked.centers.shape[1]
    settings = {
        f"k = {checked.k:,}": True,
        checked.space: True,
        f"centres of {count_text(width, 'number')}": width != d and checked.n_sites is None,
        f"the sum of the powers {checked.power:g}" if checked.power else checked.objective: True,
        f"within {checked.radius or 0:.11g}": checked.radius is not None,
        f"gamma = {checked.gamma}": checked.gamma < 1,
        f"slack = {checked.slack} in the cost": checked.slack,
        "centres among the rows": checked.on_points,
        f"centres among {count_text(checked.n_sites or 0, 'site')}": checked.n_sites,
        count_text(len(checked.fixed), "fixed centre"): len(checked.fixed),
    }
    return ", ".join(text for text, applies in settings.items() if applies)


def _sentences(checked: Checked, reported: float) -> Iterator[str]:
    cost, lower, count = checked.cost, checked.lower_bound, len(checked.centers)
    rivals, bound = count_text(checked.k, "centre"), floor_text(lower)
    yield f"Cost: {_number(cost)}, of the certificate's {count_text(count, 'centre')}."
    if checked.argument:
        yield f"Lower bound: {bound} for {rivals} (argument: {', '.join(checked.argument)})."
    else:
        yield "Lower bound: 0. The certificate holds no argument for more."
    is_radius = checked.objective == LARGEST.name and not checked.slack
    if is_radius and count > checked.k and cost <= lower and lower:
        yield f"Verified: these centres cover within a radius at which no {rivals} can."
    elif count <= checked.k and not checked.slack and is_proved(lower, cost):
        yield "Verified: these centres are optimal."
    elif count <= checked.k and not checked.slack and lower:
        yield f"Verified: they cost at most {percent_text(cost / lower - 1)} above the optimum."
    if not is_proved(lower, reported):
        yield f"The solver reported a bound of {floor_text(reported)}, which is not verified."
    if checked.assumptions:
        yield f"Taken from the plugins: {'; '.join(checked.assumptions)}."


def _number(value: float) -> str:
    return number_text(value, 6, padded=False)


def of_folder(folder: Path, config: str | None, plugins: tuple[Path, ...], as_json: bool) -> None:
    from coreset_bench.sweep.certificates import checked_optima
    from coreset_bench.sweep.drafts import with_drafts

    found = []
    with with_drafts(plugins) as registry, progress() as show:
        for each in checked_optima(folder, config, registry):
            found.append(each)
            show(f"Checked {count_text(len(found), 'certificate')}")
    if as_json:
        click.echo(file_request.as_json([each._asdict() for each in found]))
    else:
        columns = {
            "problem": [each.problem for each in found],
            "cost": ["" if each.cost is None else _number(each.cost) for each in found],
            "the table's bound": [floor_text(each.opt_lower) for each in found],
            "verified bound": [
                "" if each.lower_bound is None else floor_text(each.lower_bound) for each in found
            ],
            "verified": [each.verdict for each in found],
        }
        click.echo("\n".join(table(list(columns.items()), names_first=True)))
    if faults := [each for each in found if each.fault]:
        more = f" ({len(faults) - 1:,} more failed too)" if len(faults) > 1 else ""
        raise InputError(f"{faults[0].problem}: {faults[0].fault}{more}")
    if not as_json:
        whole = sum(each.verdict == "whole" for each in found)
        total = count_text(len(found), "problem")
        click.echo(f"\nThe table's bracket is verified in whole for {whole:,} of {total}.")
