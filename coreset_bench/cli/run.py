"""`coreset-bench run`."""

import sys
from pathlib import Path
from typing import Any

import click

from coreset_bench.cli.plugin_option import plugin_option

EVERYTHING = "*"


@click.command(short_help="Run the sweep in a config.")
@click.argument("config", type=click.Path(path_type=Path), metavar="CONFIG", required=False)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The results folder.  [default: results/<config name>]",
)
@click.option("--jobs", "-j", type=int, help="Trials at a time.  [default: cores / threads]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask scheduler.")
@plugin_option
@click.option(
    "--force",
    multiple=True,
    is_flag=False,
    flag_value=EVERYTHING,
    metavar="[ALGORITHM]",
    help="Run cached trials again: all of them, or this algorithm's.",
)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also write the tables and figures for a paper here.",
)
@click.option("--dry-run", is_flag=True, help="List the trials, and say which are cached.")
@click.option("--in-process", is_flag=True, help="For a debugger: no workers, so no limits.")
def run(
    config: Path | None,
    out: Path | None,
    dry_run: bool,
    force: tuple[str, ...],
    export: Path | None,
    **given: Any,
) -> None:
    """Run the sweep in CONFIG: a YAML file, or a bundled one's name, such as ksquares.

    Finished trials are kept, so after an interruption the same command carries on.
    """
    from coreset_bench.cli import run_table
    from coreset_bench.cli.render import progress
    from coreset_bench.experiment import prepare
    from coreset_bench.sweep.runner import Options

    if config is None:  # In `run --force sweep.yaml`, the word after the option is the config.
        if not (words := [word for word in force if word != EVERYTHING]):
            raise click.UsageError("Missing argument 'CONFIG'.")
        config, force = Path(words[-1]), (EVERYTHING,)
    options = Options(force=EVERYTHING in force or force or False, **given)
    try:
        with prepare(config, out, options) as experiment:
            if dry_run:
                click.echo("\n".join(run_table.trial_list(experiment.trials())))
                return
            with progress(animated=not options.in_process) as show:
                rows, tally = experiment.run(lambda tally: show(*run_table.progress_of(tally)))
    except KeyboardInterrupt:
        click.echo("Interrupted. Finished trials are kept; the same command carries on.", err=True)
        sys.exit(130)
    lines = run_table.closing_lines(rows, tally.cached, experiment.config, experiment.folder)
    click.echo("\n".join(lines))
    if export:
        count = len(experiment.export(export))
        click.echo(f"{click.format_filename(export)}: {count} tables and figures for a paper")
    sys.exit(1 if tally.failed or tally.failed_others else 0)
