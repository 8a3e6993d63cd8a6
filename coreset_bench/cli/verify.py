"""`coreset-bench verify`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from coreset_bench.cli.file_options import COLUMNS, READING, ROWS, SITES, with_options
from coreset_bench.cli.plugin_option import plugin_option
from coreset_bench.errors import InputError


@click.command(short_help="Check a certificate, or all of a sweep's, against the data.")
@click.argument("proof", metavar="CERTIFICATE|DIR", type=click.Path(path_type=Path))
@click.argument("file", required=False)
@plugin_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@with_options(*COLUMNS, *SITES, *ROWS, *READING)
def verify(
    proof: Path, file: str | None, plugins: tuple[Path, ...], as_json: bool, **reading: Any
) -> None:
    """Compute a certificate's cost and lower bound afresh, with none of the solver's code.

    FILE holds the points. It is read as `solve` read it, but for the options that are given here.
    Any --sites and --rows are to be given again.

    For a results folder DIR, the data sets are loaded as its config says. If they have moved, give
    as FILE a config that finds them.
    """
    from coreset_bench.cli import verifying

    source_of = click.get_current_context().get_parameter_source
    given = {
        name: value
        for name, value in reading.items()
        if source_of(name) is not ParameterSource.DEFAULT
    }
    if proof.is_dir():
        if given:
            raise InputError(
                "a results folder's config says how to read its data; give no options for that"
            )
        verifying.of_folder(proof, file, plugins, as_json)
    elif file is None:
        raise InputError(
            f"{proof} is not a results folder; for a certificate, give the points' file too"
        )
    else:
        verifying.of_file(proof, file, given, plugins, as_json)
