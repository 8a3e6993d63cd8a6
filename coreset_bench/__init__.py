"""Benchmark coresets and (α, β)-approximations against a proven optimum."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if not find_spec(f"{__name__}._cyutility"):
    raise ImportError(
        f"{__path__[0]} is coreset-bench's source, which is not built: "
        "start Python in another folder, or install with: pip install -e ."
    )

if TYPE_CHECKING:
    from coreset_bench.api import Solution as Solution
    from coreset_bench.api import Stream as Stream
    from coreset_bench.api import covered as covered
    from coreset_bench.api import nearest as nearest
    from coreset_bench.api.reduce import reduce as reduce
    from coreset_bench.api.solve import solve as solve
    from coreset_bench.api.verify import verify as verify
    from coreset_bench.errors import InputError as InputError
    from coreset_bench.errors import Unfit as Unfit
    from coreset_bench.estimator import KCenter as KCenter
    from coreset_bench.estimator import KMeans as KMeans
    from coreset_bench.estimator import KMedoids as KMedoids
    from coreset_bench.experiment import run as run
    from coreset_bench.kernels import Kernel as Kernel
    from coreset_bench.model import Algorithm as Algorithm
    from coreset_bench.model import Centers as Centers
    from coreset_bench.model import Claims as Claims
    from coreset_bench.model import Dataset as Dataset
    from coreset_bench.model import Embedding as Embedding
    from coreset_bench.model import Family as Family
    from coreset_bench.model import Lookup as Lookup
    from coreset_bench.model import Metric as Metric
    from coreset_bench.model import Needs as Needs
    from coreset_bench.model import Objective as Objective
    from coreset_bench.model import PointSet as PointSet
    from coreset_bench.model import Problem as Problem
    from coreset_bench.model import Range as Range
    from coreset_bench.model import Round as Round
    from coreset_bench.model import Space as Space
    from coreset_bench.model import Summary as Summary
    from coreset_bench.model import hookimpl as hookimpl

# Names load on first use, so that the command line starts without numpy.
_HOMES = {
    name: module
    for module, names in {
        "api": "Solution Stream covered nearest reduce solve",
        "api.verify": "verify",
        "errors": "InputError Unfit",
        "experiment": "run",
        "estimator": "KCenter KMeans KMedoids",
        "kernels": "Kernel",
        "model": "Algorithm Centers Claims Dataset Embedding Family Lookup Metric Needs "
        "Objective PointSet Problem Range Round Space Summary hookimpl",
    }.items()
    for name in names.split()
}
__all__ = sorted(
    name for name, home in _HOMES.items() if home != "estimator"
)  # That needs an extra.

if not TYPE_CHECKING:
    # A package is bound to its name when it is first imported. This name is the function's.
    import_module(f"{__name__}.verify")
    del globals()["verify"]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
