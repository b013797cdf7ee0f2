"""Solving an absorbing Markov chain with SciPy's sparse tools."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph, linalg

MOST_FILL = 1e8  # entries in the band of a matrix that is still worth factoring
ACCURACY = 1e-9


def absorb(
    sources: NDArray[Any], targets: NDArray[Any], ways: NDArray[Any], start: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
    """The chance of ending in each state that is not one of `sources`, and the mean visits to each
    that is. None if the chain is too wide to factor, or may never end.

    From each source, so many `ways` to roll lead to each state in its row of `targets`. Whole ways
    keep the matrix exact, where chances would leak a little chance at every step.
    """
    size, count = len(start), len(sources)
    columns = np.arange(count, dtype=np.int32).repeat(len(ways))
    leads = sparse.csr_array(
        (np.tile(ways, count), (targets.ravel(), columns)), shape=(size, count)
    )
    system = ways.sum() * sparse.eye_array(count, format="csr") - leads[sources]
    order = csgraph.reverse_cuthill_mckee(system) if count else sources
    banded = system[order][:, order].tocoo()
    if int(np.abs(banded.row - banded.col).max(initial=0)) * count > MOST_FILL:
        return None
    ends, visited = start.copy(), np.zeros(count)
    if count:
        with warnings.catch_warnings(action="ignore"):  # play that never ends shows in the sum
            visits = linalg.spsolve(banded.tocsc(), start[sources[order]], permc_spec="NATURAL")
        ends += leads[:, order] @ visits
        visited[order] = ways.sum() * visits
    ends[sources] = 0
    return (ends.clip(min=0), visited) if abs(ends.sum() - 1) < ACCURACY else None
