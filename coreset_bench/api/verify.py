"""`verify`: a certificate, checked against a user's points."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.data.frames import unframed, with_edges
from coreset_bench.errors import InputError
from coreset_bench.kernels import check_values
from coreset_bench.model import Floats, Objective, Space
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.model.problem import as_centers, checked_rows
from coreset_bench.optimum.certificate import stated_loss
from coreset_bench.optimum.checking import plain_objective, plain_space
from coreset_bench.registry import Registry, load_registry
from coreset_bench.verify.check import Checked, check
from coreset_bench.verify.reader import Certificate, Source, checksum, require
from coreset_bench.verify.spaces import GRAPHS


def verify(
    certificate: Source,
    points: ArrayLike,
    *,
    weights: ArrayLike | str | None = None,
    sites: ArrayLike | None = None,
    space: str | Space | None = None,
    objective: str | Objective | None = None,
) -> Checked:
    """The cost of a certificate's centres on these points, and the lower bound that it proves.

    Both are computed by `coreset_bench.verify`, which shares no code with the solver. It raises
    InputError if the file is damaged, is for other data, or does not prove what it claims.
    `points`, `weights` and `sites` are as `solve` had them. A plugin's `space` or `objective` is
    needed only if it is not installed.
    """
    return verify_with(load_registry(), certificate, points, weights, sites, space, objective)


def verify_with(
    registry: Registry,
    source: Source,
    points: ArrayLike,
    weights: ArrayLike | str | None = None,
    sites: ArrayLike | None = None,
    space: str | Space | None = None,
    objective: str | Objective | None = None,
) -> Checked:
    head = read_head(source)
    where = with_edges(space_of(head, registry, space), points)
    given, column, places = unframed(points, weights, sites, where)
    if where.lookup:
        rows = checked_rows(given, where)
    else:
        check_values(rows := as_points(given))
    copies = None if column is None else as_weights(column, len(rows))
    file = Certificate.read(source, 8 * rows.size)
    loss, distance = None, file.text("distance")
    if (by_plugin := distance == "plugin") or space is not None or distance in GRAPHS:
        is_alike = by_plugin or distance in (where.shape, getattr(where.kernel, "norm", None))
        require(is_alike and where.scaled == file.flag("scaled"), "it is about another space")
    if objective is not None or file.text("loss") == "plugin":
        name, params = _named(file, "objective", objective)
        named = registry.objective(objective or name, **params)
        require(file.states(stated_loss(named)), "it is about another objective")
        loss = plain_objective(named)
    if by_plugin and where.check:
        where.check(rows)
    plain = plain_space(where) if by_plugin or where.is_on_edges else None
    checked = partial(check, file, rows, copies, plain, loss)
    if places is not None:
        return checked(sites=as_centers(places, "sites", where, rows))
    if where.lookup:
        every = np.arange(where.lookup.count(rows), dtype=np.float64)[:, None]
        if _has_sites(file, every):
            return checked(sites=every)
        own = np.asarray(rows if copies is None else rows[copies > 0], np.float64)
        if where.is_on_edges and _has_sites(file, own):  # As `centers="points"` leaves it.
            return replace(checked(sites=own), on_points=True)
    return checked()


def _has_sites(file: Certificate, sites: Floats) -> bool:
    return file.states({"sites": [len(sites), checksum(sites)]})


def read_head(source: Source) -> Certificate:
    """What is needed before the data is read, on which the limit of its size depends."""
    return Certificate.read(source, only=("note_", "distance", "format"))


def space_of(head: Certificate, registry: Registry, given: str | Space | None = None) -> Space:
    """Where the check has the distance itself, this only puts a table's columns in order."""
    if given is None and (shape := head.text("distance")) != "plugin":
        alike = [space for space in registry.spaces.built_in() if space.shape == shape]
        if alike and not alike[0].is_on_edges:
            return alike[0]
        require(shape in GRAPHS, "its distance is of no known kind")
    name, params = _named(head, "space", given)
    return registry.space(given or name, **params)


def _named(
    file: Certificate, kind: str, given: Space | Objective | str | None
) -> tuple[str, dict[str, Any]]:
    params = note(file, kind)
    name = params.pop("name", None)
    require(isinstance(name, str), f"it names no {kind}")
    if given is not None and (theirs := getattr(given, "name", given)) != name:
        raise InputError(f"the certificate is for the {kind} {name!r}, not {theirs!r}")
    return name, {} if getattr(given, "params", None) else params


def note(file: Certificate, name: str) -> dict[str, Any]:
    """Settings that the writer left as JSON."""
    try:
        found = json.loads(file.text(f"note_{name}")) if f"note_{name}" in file else {}
    except (ValueError, RecursionError):
        found = None
    require(isinstance(found, dict), f"note_{name} is not a JSON object")
    return dict(found or {})
