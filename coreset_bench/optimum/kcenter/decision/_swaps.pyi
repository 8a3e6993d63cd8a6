from coreset_bench.model import Floats, Indices
from coreset_bench.optimum.kcenter.decision._cover import Cover
from coreset_bench.optimum.kcenter.decision._sets import Sets

class Swaps(Cover):
    chosen: Indices
    def __init__(
        self, sets: Sets, weights: Floats, penalties: Floats, k: int, seed: int
    ) -> None: ...
    def start(self, labels: Indices) -> None: ...
