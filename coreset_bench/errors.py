"""The ways a request is refused. Each message is one line that names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The user's data, config or arguments are wrong."""


class Unfit(InputError):
    """The algorithm does not apply to this problem. A sweep skips the trial."""


class Unreached(Unfit):
    """No site reaches a row. Whoever knows the row's name can word it again."""

    def __init__(self, row: int, count: int, radius: float | None = None) -> None:
        super().__init__(row, count, radius)
        self.row, self.count, self.radius = row, count, radius

    def __str__(self) -> str:
        return self.naming(f"row {self.row} (counted from 0)")

    def naming(self, row: str) -> str:
        near = "reaches" if self.radius is None else f"is within {self.radius:g} of"
        others = f", nor {self.count - 1:,} more" if self.count > 1 else ""
        return (
            f"no site {near} {row}{others}; add a site, or leave such rows out with a lower gamma"
        )


class InvalidAnswer(ValueError):
    """An algorithm returned something that cannot be scored."""


class FalseBound(InvalidAnswer):
    """A lower bound on OPT is above the cost of some centres."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    names = sorted(known)
    if nearest := get_close_matches(str(name).lower(), names, n=1, cutoff=0.5):
        hint = f"did you mean {nearest[0]!r}?"
    else:
        hint = f"choose from {', '.join(names)}" if names else "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def missing_extra(purpose: str, extra: str) -> InputError:
    return InputError(
        f"{purpose} needs the {extra!r} extra; in the source folder, run: pip install '.[{extra}]'"
    )
