"""Energies of labels 0 and 1, submodular or not."""

from ctypes import c_bool, c_int64, c_void_p
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._arrays import any_real, broadcast, hpgc_array, numbers, view
from hpgc._library import Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.cuts import edge_list, hpgc_cut

UNDECIDED = 2
"""The label of a node that QPBO could not decide."""


class hpgc_binary_energy(Struct):
    _fields_ = (
        ("nodes", c_int64),
        ("edges", c_int64),
        ("unary", hpgc_array * 2),
        ("tails", hpgc_array),
        ("heads", hpgc_array),
        ("pairwise", hpgc_array * 2 * 2),
    )


class hpgc_binary_result(Struct):
    _fields_ = (("cut", hpgc_cut), ("submodular", c_bool), ("undecided", c_int64))


_minimise = declare(
    "hpgc_minimise_binary", hpgc_binary_energy, hpgc_options, c_void_p, hpgc_binary_result
)


@dataclass(frozen=True, eq=False)
class BinaryLabelling:
    """What `minimise_binary` found."""

    labels: NDArray[np.uint8]
    """0, 1 or UNDECIDED."""
    energy: int | float
    """The minimum if `exact`, and otherwise a lower bound."""
    exact: bool
    submodular: bool
    undecided: int


def minimise_binary(
    unary: ArrayLike,
    tails: ArrayLike,
    heads: ArrayLike,
    pairwise: ArrayLike,
    **options: Unpack[Options],
) -> BinaryLabelling:
    """Minimises the sum of unary[v, x[v]] and of pairwise[e, x[tails[e]], x[heads[e]]].

    `unary` has shape (nodes, 2), and `pairwise` (edges, 2, 2), or (2, 2) for all edges. If every
    edge has E00 + E11 <= E01 + E10, the result is the minimum with the fewest ones. Otherwise it is
    QPBO's: labels 0 and 1 are those of every minimum, and the rest are UNDECIDED.
    """
    costs = numbers(unary, "unary")
    if costs.ndim != 2 or costs.shape[1] != 2:
        raise ValueError(f"unary must have shape (nodes, 2), not {costs.shape}")
    ends = edge_list(tails, heads)
    tables = broadcast(pairwise, "pairwise", (ends["edges"], 2, 2))
    energy = hpgc_binary_energy(nodes=len(costs), **ends)
    for a in (0, 1):
        energy.unary[a] = view(costs[:, a], "unary")
        for b in (0, 1):
            energy.pairwise[a][b] = view(tables[:, a, b], "pairwise")
    labels, result = np.empty(len(costs), np.uint8), hpgc_binary_result()
    with Run(options) as run:
        _minimise(energy, run.options, labels.ctypes.data, result)
    cut = result.cut.report(any_real(energy.unary[0], energy.pairwise[0][0]))
    return BinaryLabelling(labels, cut["flow"], cut["exact"], result.submodular, result.undecided)
