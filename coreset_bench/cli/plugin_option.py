"""The options that several commands take: --plugin, and --param for a plugin's parameters."""

from pathlib import Path
from typing import Any

import click

from coreset_bench.errors import InputError


def _parsed(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
    params = {}
    for pair in pairs:
        from coreset_bench.sweep.yaml_tree import parse

        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not {pair!r}")
        try:
            params[name] = parse(text)
        except InputError as error:
            raise InputError(f"--param {name}: {error}") from None
    return params


plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file of plugins; may be repeated.",
)
param_option = click.option(
    "--param",
    "-p",
    "params",
    multiple=True,
    callback=_parsed,
    metavar="NAME=VALUE",
    help="A parameter of the algorithm, space or objective, as in a config; may be repeated.",
)
