"""A graph that is built piece by piece, solved, changed, and solved again from its last flow."""

import math
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_double, c_int64, c_uint8, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hpgc._arrays import INFINITE, TYPES, Array, hpgc_type
from hpgc._handle import Handle
from hpgc._library import Struct, declare, fitting
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.cuts import Cut, Network, hpgc_cut, hpgc_network
from hpgc.grids import Grid, hpgc_grid, hpgc_lattice, lattice_of


class hpgc_flows(Struct):
    _fields_ = (
        ("flows", c_void_p),
        ("forth", c_void_p),
        ("back", c_void_p),
        ("terminal_residuals", c_void_p),
    )


def _declare_edit(name: str, numbers: int) -> dict[bool, Callable[..., Any]]:
    """An edit's functions for graphs of integers and of reals."""
    place = (c_void_p, *[c_int64] * numbers)
    return {
        False: declare(f"hpgc_graph_{name}", *place, c_int64, c_int64),
        True: declare(f"hpgc_graph_{name}_real", *place, c_double, c_double),
    }


_Count = POINTER(c_int64)
_create = declare("hpgc_graph_create", c_int64, hpgc_type, hpgc_options, c_void_p)
_create_grid = declare("hpgc_graph_create_grid", hpgc_lattice, hpgc_type, hpgc_options, c_void_p)
_free = declare("hpgc_graph_free", c_void_p, result=None)
_reset = declare("hpgc_graph_reset", c_void_p)
_copy = declare("hpgc_graph_copy", c_void_p, c_void_p)
_nodes = declare("hpgc_graph_nodes", c_void_p, result=c_int64)
_edges = declare("hpgc_graph_edges", c_void_p, result=c_int64)
_add_nodes = declare("hpgc_graph_add_nodes", c_void_p, c_int64)
_add_terminals = _declare_edit("add_terminals", 1)
_set_terminals = _declare_edit("set_terminals", 1)
_add_edge = _declare_edit("add_edge", 2)
_set_edge = _declare_edit("set_edge", 1)
_add_to_edge = _declare_edit("add_to_edge", 1)
_edge_ends = declare("hpgc_graph_edge_ends", c_void_p, c_int64, _Count, _Count)
_add_network = declare("hpgc_graph_add_network", c_void_p, hpgc_network, hpgc_options)
_add_grid = declare("hpgc_graph_add_grid", c_void_p, hpgc_grid, hpgc_options)
_solve = declare("hpgc_graph_solve", c_void_p, hpgc_options, hpgc_cut)
_labels = declare("hpgc_graph_labels", c_void_p, c_void_p)
_label = declare("hpgc_graph_label", c_void_p, c_int64, POINTER(c_uint8))
_changed = declare("hpgc_graph_changed", c_void_p, c_void_p, c_int64, _Count)
_cut_edges = declare("hpgc_graph_cut_edges", c_void_p, c_void_p, c_int64, _Count)
_other_labels = declare("hpgc_graph_other_labels", c_void_p, hpgc_options, c_void_p)
_flows = declare("hpgc_graph_flows", c_void_p, hpgc_options, hpgc_flows)


class Flows(NamedTuple):
    """A maximum flow that is conserved, and what it leaves."""

    flows: Array
    """For each edge, from tail to head; negative if the other way."""
    forth: Array
    """For each edge, the residual from its tail."""
    back: Array
    """For each edge, the residual from its head."""
    terminal_residuals: Array
    """For each node, source - sink - the flow out of it."""


class Graph:
    """An editable graph. A call that fails leaves its capacities as they were.

    nodes: their count, or the shape of a 2D or 3D grid, which takes far less memory and time. A
        grid's nodes are numbered in C order, and its edges as hpgc/graph.h says.
    dtype: any integer type holds all 64-bit values. A floating-point one sets the tolerance.
    neighbours: of a grid: 4 (the default) or 8 in 2D; 6 (the default) or 26 in 3D.
    memory_limit: bytes that the graph may hold at once.
    """

    def __init__(
        self,
        nodes: int | Sequence[int] = 0,
        dtype: DTypeLike = np.int64,
        *,
        neighbours: int | None = None,
        memory_limit: int | None = None,
    ) -> None:
        self.dtype = np.dtype(dtype)
        if self.dtype not in TYPES:
            raise TypeError(f"a graph holds integers, float32 or float64, not {self.dtype}")
        self._real = self.dtype.kind == "f"
        self._memory_limit = memory_limit
        self._grid = tuple(nodes) if isinstance(nodes, Sequence) else None
        given = TYPES[self.dtype], hpgc_options(memory_limit=memory_limit)
        if self._grid is not None:
            self._handle = Handle(_create_grid, _free, lattice_of(self._grid, neighbours), *given)
        elif neighbours is None:
            self._handle = Handle(_create, _free, fitting(c_int64, nodes, "nodes"), *given)
        else:
            raise ValueError("only a grid has neighbours: give its shape in place of a count")

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._handle.call(function, *arguments)

    def _edit(self, edit: dict[bool, Any], place: Sequence[int], *capacities: float) -> None:
        values = capacities
        if not self._real:
            values = tuple(
                INFINITE if each == math.inf else fitting(c_int64, each, "a capacity")
                for each in capacities
            )
        numbers = [fitting(c_int64, each, "a node or edge") for each in place]
        self._call(edit[self._real], *numbers, *map(float if self._real else int, values))

    @property
    def nodes(self) -> int:
        """The count of nodes."""
        return int(self._call(_nodes))

    @property
    def edges(self) -> int:
        """The count of edges."""
        return int(self._call(_edges))

    def copy(self) -> "Graph":
        """A graph with the same capacities, not yet solved."""
        twin = Graph(0, self.dtype, memory_limit=self._memory_limit)
        twin._grid = self._grid
        self._call(lambda graph: twin._call(_copy, graph))
        return twin

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> "Graph":
        return self.copy()

    def reset(self) -> None:
        """Sets every capacity to 0 and, unless it is a grid, removes the edges."""
        self._call(_reset)

    def add_nodes(self, count: int) -> range:
        """Returns the new nodes' numbers. Not for grids."""
        with self._handle.lock:
            first = self.nodes
            self._call(_add_nodes, fitting(c_int64, count, "count"))
        return range(first, first + count)

    def add_terminals(self, node: int, source: float, sink: float) -> None:
        """Adds to the capacities from the source and to the sink, which may have any sign."""
        self._edit(_add_terminals, [node], source, sink)

    def set_terminals(self, node: int, source: float, sink: float) -> None:
        """Replaces the capacities from the source and to the sink."""
        self._edit(_set_terminals, [node], source, sink)

    def add_edge(self, tail: int, head: int, forth: float, back: float = 0) -> int | None:
        """Makes an edge and returns its number. In a grid, adds to that between two neighbours."""
        with self._handle.lock:
            self._edit(_add_edge, [tail, head], forth, back)
            return None if self._grid else self.edges - 1

    def set_edge(self, edge: int, forth: float, back: float) -> None:
        """Replaces an edge's capacities."""
        self._edit(_set_edge, [edge], forth, back)

    def add_to_edge(self, edge: int, forth: float, back: float) -> None:
        """Adds to an edge's capacities. What is added may be negative, but they may not."""
        self._edit(_add_to_edge, [edge], forth, back)

    def add(self, problem: Grid | Network, **options: Unpack[Options]) -> None:
        """Adds all the capacities of a network or a plain grid that has the graph's nodes."""
        if not isinstance(problem, Grid | Network):
            raise TypeError(f"only a Grid or a Network can be added, not {type(problem).__name__}")
        add = _add_grid if isinstance(problem, Grid) else _add_network
        with Run(options) as run:
            self._call(add, problem.struct, run.options)

    def edge_ends(self, edge: int) -> tuple[int, int]:
        """An edge's tail and head."""
        tail, head = c_int64(), c_int64()
        self._call(_edge_ends, fitting(c_int64, edge, "edge"), tail, head)
        return tail.value, head.value

    def solve(self, **options: Unpack[Options]) -> Cut:
        """Finds the minimum cut. After changes of capacity only, it goes on from the last."""
        result = hpgc_cut()
        with self._handle.lock:
            with Run(options) as run:
                self._call(_solve, run.options, result)
            return Cut(self.labels(), **result.report(self._real))

    def labels(self) -> NDArray[np.uint8]:
        """The latest cut's labels. As with all results, an edit since raises NotSolvedError."""
        with self._handle.lock:
            labels = np.empty(self._grid or self.nodes, np.uint8)
            self._call(_labels, labels.ctypes.data)
        return labels

    def label(self, node: int) -> int:
        """One node's label."""
        label = c_uint8()
        self._call(_label, fitting(c_int64, node, "node"), label)
        return label.value

    def other_labels(self, **options: Unpack[Options]) -> NDArray[np.uint8]:
        """The minimum cut with the most ones. Where it agrees with `labels`, all of them do."""
        with Run(options) as run, self._handle.lock:
            labels = np.empty(self._grid or self.nodes, np.uint8)
            self._call(_other_labels, run.options, labels.ctypes.data)
        return labels

    def _list(self, function: Callable[..., Any]) -> NDArray[np.int64]:
        count = c_int64()
        with self._handle.lock:
            self._call(function, None, 0, byref(count))
            items = np.empty(count.value, np.int64)
            self._call(function, items.ctypes.data, len(items), byref(count))
        return items

    def changed(self) -> NDArray[np.int64]:
        """The nodes whose labels the latest solve changed."""
        return self._list(_changed)

    def cut_edges(self) -> NDArray[np.int64]:
        """The edges whose ends have different labels."""
        return self._list(_cut_edges)

    def flows(self, **options: Unpack[Options]) -> Flows:
        """A maximum flow. It takes about as long as a solve."""
        with Run(options) as run, self._handle.lock:
            counts = [self.edges] * 3 + [self.nodes]
            found = Flows(*(np.empty(count, "f8" if self._real else "i8") for count in counts))
            places = {name: array.ctypes.data for name, array in found._asdict().items()}
            self._call(_flows, run.options, hpgc_flows(**places))
        return found
