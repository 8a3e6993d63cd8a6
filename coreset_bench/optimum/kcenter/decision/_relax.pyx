"""The linear relaxation of set cover, by primal-dual hybrid gradient steps.

The steps only suggest multipliers for the rows. What the multipliers prove is worked out elsewhere.
"""

import numpy as np

from coreset_bench.optimum.kcenter.decision._sets cimport Sets


def relax(
    Sets sets,
    double[::1] shares,
    double[::1] multipliers,
    const double[::1] caps,
    Py_ssize_t rounds,
):
    """Move the sets' `shares` and the rows' `multipliers` toward the optimum; return the steps.

    A row can be left out at the price of its cap. The iterates circle the optimum, so the result
    is their mean.
    """
    cdef Sets holders = sets.flipped()
    cdef Py_ssize_t m = sets.universe, n = sets.count, index, row, entry
    cdef double[::1] share_step = 1 / np.maximum(sets.sizes(), 1)
    cdef double[::1] price_step = 1 / np.maximum(holders.sizes(), 1)
    cdef double[::1] share_sums = np.zeros(n), price_sums = np.zeros(m)
    cdef double[::1] cover = np.zeros(m), load = np.zeros(n)
    cdef double value, moved, steps = 0
    for _ in range(rounds):
        for row in range(m):
            if multipliers[row] != 0:
                value = multipliers[row]
                for entry in range(holders.starts[row], holders.starts[row + 1]):
                    load[holders.items[entry]] += value
                steps += holders.starts[row + 1] - holders.starts[row]
        for index in range(n):
            value = max(0.0, shares[index] + share_step[index] * (load[index] - 1))
            moved, load[index] = 2 * value - shares[index], 0
            if moved != 0:
                for entry in range(sets.starts[index], sets.starts[index + 1]):
                    cover[sets.items[entry]] += moved
                steps += sets.starts[index + 1] - sets.starts[index]
            shares[index] = value
            share_sums[index] += value
        for row in range(m):
            value = min(caps[row], max(0.0, multipliers[row] + price_step[row] * (1 - cover[row])))
            multipliers[row], cover[row] = value, 0
            price_sums[row] += value
    for index in range(n):
        shares[index] = share_sums[index] / rounds
    for row in range(m):
        multipliers[row] = price_sums[row] / rounds
    return steps + 4 * rounds * (m + n)


def balance(Sets sets, double[::1] multipliers, Py_ssize_t rounds):
    """Divide each multiplier by the largest load of a set that holds its row, so none passes 1."""
    cdef Sets holders = sets.flipped()
    cdef const double[::1] loads
    cdef Py_ssize_t row, entry
    cdef double largest
    for _ in range(rounds):
        loads = sets.totals(multipliers)
        for row in range(sets.universe):
            largest = 1e-9
            for entry in range(holders.starts[row], holders.starts[row + 1]):
                largest = max(largest, loads[holders.items[entry]])
            multipliers[row] /= largest
    return 3.0 * rounds * sets.entries
