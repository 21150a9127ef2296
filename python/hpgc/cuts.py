"""Minimum cuts straight from the caller's arrays."""

from collections.abc import Sequence
from ctypes import c_bool, c_double, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._arrays import INFINITE, Array, any_real, hpgc_array, indices, view
from hpgc._library import Struct, declare, fitting
from hpgc._run import Options, Run, Scheduler, Simd, Unpack, hpgc_options, hpgc_scheduler, hpgc_simd
from hpgc.grids import Grid, Weights, hpgc_grid


class hpgc_cut(Struct):
    _fields_ = (
        ("flow", c_int64),
        ("real_flow", c_double),
        ("sink_nodes", c_int64),
        ("exact", c_bool),
        ("scheduler", hpgc_scheduler),
        ("simd", hpgc_simd),
        ("threads", c_int),
        ("lane_bits", c_int),
        ("peak_bytes", c_size_t),
        ("gap", c_double),
        ("differing_nodes", c_int64),
        ("routed_flow", c_double),
    )

    def report(self, real: bool) -> dict[str, Any]:
        """The fields, with one `flow` of the problem's kind."""
        fields = self.unpack()
        real_flow = fields.pop("real_flow")
        return fields | {"flow": real_flow} if real else fields


class hpgc_network(Struct):
    _fields_ = (
        ("nodes", c_int64),
        ("edges", c_int64),
        ("source", hpgc_array),
        ("sink", hpgc_array),
        ("tails", hpgc_array),
        ("heads", hpgc_array),
        ("forth", hpgc_array),
        ("back", hpgc_array),
        ("blocks", hpgc_array),
    )


_cut_grid = declare("hpgc_cut_grid", hpgc_grid, hpgc_options, c_void_p, hpgc_cut)
_cut_network = declare("hpgc_cut_network", hpgc_network, hpgc_options, c_void_p, hpgc_cut)


@dataclass(frozen=True, eq=False)
class Cut:
    """Of all minimum cuts, the one with the fewest nodes on the sink side."""

    labels: NDArray[np.uint8]
    """0 on the source side and 1 on the sink side, in the nodes' shape."""
    flow: int | float
    """The cost of the cut: an int if every capacity is an integer."""
    sink_nodes: int
    exact: bool
    """False only under the partitioned scheduler."""
    scheduler: Scheduler
    simd: Simd
    threads: int
    lane_bits: int
    peak_bytes: int
    gap: float
    """With `measure_gap`, a partitioned cut's cost above the minimum."""
    differing_nodes: int
    routed_flow: float
    """The flow, less each node's lesser terminal capacity."""


def edge_list(tails: ArrayLike, heads: ArrayLike) -> dict[str, Any]:
    """The fields `edges`, `tails` and `heads` of a struct."""
    first, second = indices(tails, "tails"), indices(heads, "heads")
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(
            f"tails and heads must be lists of one length, not {first.shape} and {second.shape}"
        )
    return {"edges": len(first), "tails": view(first, "tails"), "heads": view(second, "heads")}


class Network:
    """A general graph to be cut. It borrows its arrays; a number stands for an array of it.

    source, sink: each node's terminal capacities: the costs of labels 1 and 0.
    tails, heads: each edge's ends. Edges that repeat add up, and loops are ignored.
    forth, back: each edge's capacities from its tail and from its head.
    blocks: each node's block, for the hierarchical scheduler.
    """

    def __init__(
        self,
        source: ArrayLike,
        sink: ArrayLike,
        tails: ArrayLike,
        heads: ArrayLike,
        forth: ArrayLike,
        back: ArrayLike = 0,
        *,
        blocks: ArrayLike | None = None,
    ) -> None:
        self.shape = np.shape(source) or np.shape(sink)
        if len(self.shape) != 1:
            raise ValueError(f"source or sink must have shape (nodes,), not {self.shape}")
        ends = edge_list(tails, heads)
        self.struct = hpgc_network(
            nodes=self.shape[0],
            source=view(source, "source", self.shape),
            sink=view(sink, "sink", self.shape),
            forth=view(forth, "forth", (ends["edges"],)),
            back=view(back, "back", (ends["edges"],)),
            blocks=view(blocks, "blocks", self.shape),
            **ends,
        )

    @classmethod
    def from_sparse(cls, matrix: Any, source: ArrayLike, sink: ArrayLike) -> "Network":
        """From a SciPy sparse matrix or array, whose entry (i, j) is the capacity from i to j.

        `source` and `sink` are two nodes, as in `scipy.sparse.csgraph.maximum_flow`, or arrays of
        each node's terminal capacities.
        """
        if not hasattr(matrix, "tocoo"):
            raise TypeError(f"the matrix must be SciPy sparse, not {type(matrix).__name__}")
        nodes = matrix.shape[0]
        if matrix.shape != (nodes, nodes):
            raise ValueError(f"the matrix must be square, not of shape {matrix.shape}")
        if np.ndim(source) == np.ndim(sink) == 0:
            if source == sink:
                raise ValueError(f"the source and the sink are both node {source!r}")
            source, sink = _tied(source, "source", nodes), _tied(sink, "sink", nodes)
        arcs = matrix.tocoo(copy=False)
        network = cls(source, sink, arcs.row, arcs.col, arcs.data)
        if network.shape != (nodes,):
            raise ValueError(f"the matrix has {nodes} nodes, but the terminals {network.shape[0]}")
        return network

    @property
    def real(self) -> bool:
        """Whether any capacities are floating-point."""
        return any_real(self.struct.source, self.struct.sink, self.struct.forth, self.struct.back)


def _tied(node: Any, name: str, nodes: int) -> Array:
    if not 0 <= fitting(c_int64, node, f"the {name}") < nodes:
        raise ValueError(f"the {name} is node {node}, but there are {nodes}, numbered from 0")
    capacities = np.zeros(nodes, np.int64)
    capacities[node] = INFINITE
    return capacities


def cut(problem: Grid | Network, **options: Unpack[Options]) -> Cut:
    """Finds the minimum cut of a grid or a network."""
    if not isinstance(problem, Grid | Network):
        raise TypeError(f"only a Grid or a Network can be cut, not {type(problem).__name__}")
    solve = _cut_grid if isinstance(problem, Grid) else _cut_network
    labels, result = np.empty(problem.shape, np.uint8), hpgc_cut()
    with Run(options) as run:
        solve(problem.struct, run.options, labels.ctypes.data, result)
    return Cut(labels, **result.report(problem.real))


def cut_grid(
    unary: ArrayLike,
    weights: Weights = 1,
    *,
    neighbours: int | None = None,
    mask: ArrayLike | None = None,
    periodic: bool | Sequence[bool] = False,
    **options: Unpack[Options],
) -> Cut:
    """Gives each node of a grid label 0 or 1, at the least total cost.

    unary: the cost of each label at each node, of shape ([Z,] Y, X, 2).
    weights: the cost when a node and the next differ. It is a number, an array of the grid's
        shape, or a list or stack with one of those for each of `edge_steps`, which by default is
        each axis. In a list, an array may leave out the nodes with no next, as `np.diff` does.
    neighbours: 4 (the default) or 8 in 2D; 6 (the default) or 26 in 3D.
    mask: nodes where it is 0 are left out, and get label 0.
    periodic: whether the grid wraps round, for all axes or for each.
    """
    grid = Grid.from_costs(unary, weights, neighbours=neighbours, mask=mask, periodic=periodic)
    return cut(grid, **options)
