"""What a certificate needs of a proof. docs/certificates.md defines each step's arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Arrays: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Argument:
    """It refers to what the search holds already, so that keeping it costs next to nothing."""

    step: str
    arrays: Arrays = field(default_factory=dict)
    later: Callable[[float], Arrays | None] | None = None
    """Makes more arrays for a claim, once they are wanted; or None, if it cannot. They may hold a
    lower `claim`. It must pickle."""
    then: "Argument | None" = None
    """The argument for the simpler problem that this step leads to."""
    needs_geometry: bool = False
    """It rests on more of the space than its distance and the triangle inequality."""
    is_exact: bool = True
    """A check of it gives the solver's figure. Otherwise the figure is found by checking it."""
    bound: float = 0.0

    @property
    def chain(self) -> "tuple[Argument, ...]":
        return (self, *self.then.chain) if self.then else (self,)

    @property
    def steps(self) -> str:
        return " ".join(each.step for each in self.chain)
