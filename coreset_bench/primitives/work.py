"""The one model of counted work. A step is roughly a nanosecond's arithmetic on one core."""

from coreset_bench.model import Problem, Space

STEPS_PER_SECOND = 1e9
CALL_STEPS = 4_000  # The interpreter's share of any call on arrays.
EMBEDDING_STEPS, ARC_STEPS = 35, 3  # For each row, and for each distance.


def scan_steps(space: Space, n: int, d: int, count: int) -> float:
    """Of finding the nearest of `count` centres for n rows."""
    if (edges := space.edges) is not None:
        return float(50 * CALL_STEPS + 120 * edges.shape[0] + 25 * edges.nnz + 10 * n)
    if space.lookup:
        return 6 * CALL_STEPS + n * (20 + 2 * count)
    if space.kernel is None:
        return count * (CALL_STEPS + n * (15 + 2 * d))
    compared = min(count, 64 * d**2)  # In few dimensions the kernels prune.
    embedding = EMBEDDING_STEPS + ARC_STEPS if space.embedding else 0
    return 3 * CALL_STEPS + n * (3 + 0.7 * d + compared * (0.06 + d / 100) + embedding)


def pass_steps(problem: Problem, count: int | None = None) -> float:
    """Of one cost of k centres, or of `count`."""
    count = (count or problem.k) + (0 if problem.fixed is None else len(problem.fixed))
    trimming = 0 if problem.gamma == 1 else 8 * CALL_STEPS + 30 * problem.n
    return scan_steps(problem.space, problem.n, problem.d, count) + trimming


def table_steps(problem: Problem, count: int) -> float:
    """Of every row's distance to each of `count` centres."""
    if problem.space.edges is not None:
        return count * scan_steps(problem.space, problem.n, 1, 1)
    if problem.space.kernel is None or problem.space.lookup:
        return scan_steps(problem.space, problem.n, problem.d, count)
    embedding = EMBEDDING_STEPS + ARC_STEPS * count if problem.space.embedding else 0
    return CALL_STEPS + problem.n * (count * (1 + problem.d / 12) + embedding)
