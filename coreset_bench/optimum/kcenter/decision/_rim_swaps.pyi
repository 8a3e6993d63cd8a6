from coreset_bench.model import Floats
from coreset_bench.optimum.kcenter.decision._cover import Cover

class RimSwaps(Cover):
    def __init__(
        self,
        points: Floats,
        reaches: Floats,
        penalties: Floats,
        centers: Floats,
        seed: int,
        square: bool,
        sphere: bool,
    ) -> None:
        """The points have three columns, and are sorted by the first. `centers` move in place.

        In the plane the third column is 0. On the sphere they are unit vectors, and reaches are
        chords.
        """
