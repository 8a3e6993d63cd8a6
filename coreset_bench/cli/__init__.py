"""The command line. Commands import the rest of the package only when they run."""

from typing import Any

import click

from coreset_bench.cli.assign import assign
from coreset_bench.cli.check import check
from coreset_bench.cli.listing import list_plugins
from coreset_bench.cli.reduce import reduce
from coreset_bench.cli.report import report
from coreset_bench.cli.run import run
from coreset_bench.cli.solve import solve
from coreset_bench.cli.verify import verify
from coreset_bench.errors import FalseBound, InputError, InvalidAnswer

COMMANDS = [run, solve, assign, verify, reduce, list_plugins, check, report]
HELP = {"help_option_names": ["-h", "--help"]}


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise Refusal(str(error)) from None
        except FalseBound as error:
            raise click.ClickException(str(error)) from None
        except InvalidAnswer as error:
            raise click.ClickException(f"the algorithm's answer is invalid: {error}") from None
        except MemoryError as error:
            raise click.ClickException(f"out of memory. {error}".strip()) from None


@click.group(cls=Commands, commands=COMMANDS, context_settings=HELP)
@click.version_option(package_name="coreset-bench")
def main() -> None:
    """Benchmark coresets and (α, β)-approximations against a proven optimum."""
