"""`coreset-bench list`."""

from pathlib import Path

import click

from coreset_bench.cli.plugin_option import plugin_option


@click.command("list", short_help="List the plugins.")
@plugin_option
def list_plugins(plugins: tuple[Path, ...]) -> None:
    """List the algorithms, spaces, objectives, data sets and metrics, and any that did not load."""
    from coreset_bench.cli.listing_output import listing
    from coreset_bench.registry import load_registry

    click.echo("\n".join(listing(load_registry(plugins))))
