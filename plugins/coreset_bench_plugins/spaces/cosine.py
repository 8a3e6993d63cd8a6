"""One less the cosine of the angle between two rows, whatever their lengths."""

from coreset_bench.kernels import COSINE as KERNEL
from coreset_bench.kernels.arrays import check_directions
from coreset_bench.model import Space

COSINE = Space(
    "cosine", KERNEL.distance, kernel=KERNEL, shape="cosine", check=check_directions, about=__doc__
)
