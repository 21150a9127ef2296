"""Multi-label energies."""

import ctypes
import math
from collections.abc import Callable
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hpgc._arrays import TYPES, Array, Shape, any_real, broadcast, hpgc_array, numbers, view, views
from hpgc._handle import Handle
from hpgc._library import Enum, Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.cuts import edge_list
from hpgc.grids import Weights, hpgc_lattice, lattice_of, padded, weights_by_step

Method = Literal[
    "auto",
    "expansion",
    "swap",
    "exact",
    "ishikawa",
    "descent",
    "icm",
    "exhaustive",
    "pyramid",
    "bp",
    "trws",
    "dp",
    "scanline",
]
Smoothness = Literal["potts", "linear", "quadratic"]


class hpgc_smoothness(Enum):
    prefix = "HPGC_"
    names = (*get_args(Smoothness), "matrix", "matrices")


class hpgc_method(Enum):
    prefix = "HPGC_METHOD_"
    names = get_args(Method)


class hpgc_energy(Struct):
    _fields_ = (("whole", c_int64), ("real", c_double))

    def number(self, real: bool) -> int | float:
        return float(self.real) if real else int(self.whole)


_UnaryCallback = CFUNCTYPE(c_bool, c_void_p, c_int, c_void_p)
_CycleCallback = CFUNCTYPE(None, c_void_p, c_int, hpgc_energy)


class hpgc_model(Struct):
    _fields_ = (
        ("labels", c_int),
        ("lattice", hpgc_lattice),
        ("nodes", c_int64),
        ("edges", c_int64),
        ("tails", hpgc_array),
        ("heads", hpgc_array),
        ("unary", hpgc_array),
        ("fill_unary", _UnaryCallback),
        ("fill_context", c_void_p),
        ("smoothness", hpgc_smoothness),
        ("truncation", c_double),
        ("pairwise", hpgc_array),
        ("weights", POINTER(hpgc_array)),
        ("label_costs", hpgc_array),
    )


class hpgc_search(Struct):
    _fields_ = (
        ("method", hpgc_method),
        ("cycles", c_int),
        ("seed", c_uint64),
        ("start", hpgc_array),
        ("flow_budget", c_size_t),
        ("after_cycle", _CycleCallback),
        ("context", c_void_p),
    )


class hpgc_labelling(Struct):
    _fields_ = (
        ("energy", hpgc_energy),
        ("bound", c_double),
        ("gap", c_double),
        ("method", hpgc_method),
        ("exact", c_bool),
        ("converged", c_bool),
        ("cycles", c_int),
        ("cuts", c_int64),
        ("threads", c_int),
        ("peak_bytes", c_size_t),
    )


_OUT = (hpgc_options, c_void_p, hpgc_labelling)
_label = declare("hpgc_label", hpgc_model, hpgc_search, *_OUT)
_fuse = declare("hpgc_fuse", hpgc_model, hpgc_array, hpgc_array, *_OUT)
_energy = declare("hpgc_model_energy", hpgc_model, hpgc_array, hpgc_options, hpgc_energy)
_create = declare("hpgc_labeller_create", hpgc_options, c_void_p)
_free = declare("hpgc_labeller_free", c_void_p, result=None)
_next = declare("hpgc_labeller_next", c_void_p, hpgc_model, hpgc_search, *_OUT)


class Search(Options, total=False):
    """The keyword arguments of `label`, beside those of Options.

    method: "auto" is exact where that is cheap, and otherwise makes expansion or swap moves.
        "trws" and "bp" pass messages, and "trws" gives a lower bound.
    cycles: at most this many passes over the labels; by default until none helps.
    seed: shuffles the labels anew for each cycle; by default they go in order.
    start: the labelling to improve.
    flow_budget: bytes for the flows that expansion keeps between cycles.
    after_cycle: called with each cycle's number, from 1, and the energy after it.
    """

    method: Method
    cycles: int | None
    seed: int | None
    start: ArrayLike | None
    flow_budget: int | None
    after_cycle: Callable[[int, int | float], object] | None


@dataclass(frozen=True, eq=False)
class Labelling:
    """What `label` or `fuse` found."""

    labels: NDArray[np.int32]
    energy: int | float
    bound: float
    """No labelling costs less. Minus infinity unless the method is exact or "trws"."""
    gap: float
    """The energy less the bound."""
    method: Method
    """The one that ran."""
    exact: bool
    """The labelling is a global minimum."""
    converged: bool
    """No move of the method's kind improves it, or messages have stalled."""
    cycles: int
    cuts: int
    threads: int
    peak_bytes: int


class Model:
    """E(l) = sum of unary[p, l_p] + sum of w_pq V(l_p, l_q) + the costs of the labels in use.

    unary: of shape ([Z,] Y, X, labels) for a grid, or (nodes, labels) with `edges`. Or a function
        from a label to every node's cost for it, so that they are never all in memory.
    pairwise: V. "potts", "linear" or "quadratic"; an array of shape (labels, labels); or, with
        `edges`, one of shape (edges, labels, labels).
    weights: w. For a grid as in `cut_grid`; otherwise a number, or one for each edge.
    truncation: the most that a linear or quadratic V can be.
    edges: the tails and the heads of a general graph's edges.
    neighbours: of a grid: 4 (the default) or 8 in 2D; 6 (the default) or 26 in 3D.
    label_costs: what each label costs if any node has it.
    labels: their count, if `unary` is a function.
    """

    def __init__(
        self,
        unary: ArrayLike | Callable[[int], ArrayLike],
        pairwise: Smoothness | ArrayLike = "potts",
        weights: Weights = 1,
        *,
        truncation: float | None = None,
        edges: tuple[ArrayLike, ArrayLike] | None = None,
        neighbours: int | None = None,
        label_costs: ArrayLike | None = None,
        labels: int | None = None,
    ) -> None:
        self._costs_of = unary if callable(unary) else None
        if callable(unary):
            if labels is None:
                raise TypeError("a function for unary needs labels, the count of them")
            first = numbers(unary(0), "unary")
            costs = np.broadcast_to(first[..., None], (*first.shape, labels))
        else:
            costs = numbers(unary, "unary")
        if costs.ndim not in ((3, 4) if edges is None else (2,)):
            raise ValueError(
                "unary must have shape ([Z,] Y, X, labels), or (nodes, labels) with edges, "
                f"not {costs.shape}"
            )
        self.shape: Shape = costs.shape[:-1]
        self._dtype, count = costs.dtype, costs.shape[-1]
        if labels not in (None, count):
            raise ValueError(f"labels is {labels}, but unary has costs for {count}")
        formula = isinstance(pairwise, str) and pairwise != "potts"
        if truncation is not None and not formula:
            raise ValueError('only a "linear" or "quadratic" V has a truncation')
        if truncation is not None and not truncation > 0:
            raise ValueError(f"truncation must be positive, or None, not {truncation}")

        if edges is None:
            fields: dict[str, Any] = {"lattice": lattice_of(self.shape, neighbours)}
            planes = weights_by_step(weights, self.shape, neighbours)
            each = [padded(planes[step], step, self.shape) for step in sorted(planes)]
        elif len(edges) != 2:
            raise ValueError(f"edges must be two lists, the tails and the heads, not {len(edges)}")
        elif neighbours is None:
            fields = {"nodes": len(costs), **edge_list(*edges)}
            each = [broadcast(np.asarray(weights), "weights", (fields["edges"],))]
        else:
            raise ValueError("a model has either edges or neighbours, not both")
        if isinstance(pairwise, str):
            if pairwise not in get_args(Smoothness):
                raise ValueError(f"pairwise must be one of {get_args(Smoothness)}, or an array")
            fields["smoothness"] = pairwise
        else:
            table = numbers(pairwise, "pairwise")
            shapes = {(count, count): "matrix", (fields.get("edges"), count, count): "matrices"}
            if table.shape not in shapes:
                raise ValueError(f"pairwise has shape {table.shape}, but there are {count} labels")
            fields |= {"smoothness": shapes[table.shape], "pairwise": view(table, "pairwise")}
        self._fields: dict[str, Any] = fields | {
            "labels": count,
            "unary": view(costs, "unary"),
            "truncation": None if truncation == math.inf else truncation,
            "weights": views([view(plane, "weights") for plane in each]),
            "label_costs": view(label_costs, "label_costs", (count,)),
        }
        arrays = [value for value in self._fields.values() if isinstance(value, hpgc_array)]
        fractional = (self._fields["truncation"] or 0) % 1 != 0
        self.real: bool = fractional or any_real(*arrays, *self._fields["weights"])

    def struct(self, run: Run) -> hpgc_model:
        model = hpgc_model(**self._fields)
        if self._costs_of:
            model.unary = hpgc_array()
            model.unary.type = TYPES[self._dtype]
            model.fill_unary = run.callback(_UnaryCallback, self._fill)
        return model

    def _fill(self, _context: None, label: int, address: int) -> None:
        assert self._costs_of
        memory: Any = (ctypes.c_char * (math.prod(self.shape) * self._dtype.itemsize)).from_address
        costs: Array = np.frombuffer(memory(address), self._dtype).reshape(self.shape)
        np.copyto(costs, self._costs_of(label), casting="safe")


def split_search(given: Search) -> tuple[dict[str, Any], Any]:
    """Those keywords that are the search's own, and the Options."""
    own = Search.__optional_keys__ - Options.__optional_keys__
    return (
        {key: value for key, value in given.items() if key in own},
        {key: value for key, value in given.items() if key not in own},
    )


def search_of(model: Model, run: Run, fields: dict[str, Any]) -> hpgc_search:
    made = {"start": view(fields.get("start"), "start", model.shape)}
    if report := fields.get("after_cycle"):
        made["after_cycle"] = run.callback(
            _CycleCallback, lambda _, cycle, energy: report(cycle, energy.number(model.real))
        )
    return hpgc_search(**fields | made)


def _checked(model: Model) -> Model:
    if not isinstance(model, Model):
        raise TypeError(f"a Model is needed, not {type(model).__name__}")
    return model


def _labelling(function: Callable[..., Any], model: Model, run: Run, *given: Any) -> Labelling:
    labels, result = np.empty(model.shape, np.int32), hpgc_labelling()
    function(model.struct(run), *given, run.options, labels.ctypes.data, result)
    return Labelling(labels, **result.unpack() | {"energy": result.energy.number(model.real)})


def label(model: Model, **search: Unpack[Search]) -> Labelling:
    """Minimises a model's energy. The result says whether it is exact."""
    fields, options = split_search(search)
    with Run(options) as run:
        return _labelling(_label, model, run, search_of(_checked(model), run, fields))


def fuse(
    model: Model, first: ArrayLike, second: ArrayLike, **options: Unpack[Options]
) -> Labelling:
    """Takes each node's label from one of two labellings. The result is no worse than either."""
    both = view(first, "first", _checked(model).shape), view(second, "second", model.shape)
    with Run(options) as run:
        return _labelling(_fuse, model, run, *both)


def energy(model: Model, labels: ArrayLike, **options: Unpack[Options]) -> int | float:
    """The energy of a labelling."""
    result = hpgc_energy()
    with Run(options) as run:
        _energy(
            _checked(model).struct(run), view(labels, "labels", model.shape), run.options, result
        )
    return result.number(model.real)


class Labeller:
    """For video: labels each frame starting from the last one's labels and flows."""

    def __init__(self, *, memory_limit: int | None = None) -> None:
        self._handle = Handle(_create, _free, hpgc_options(memory_limit=memory_limit))

    def label(self, model: Model, **search: Unpack[Search]) -> Labelling:
        """As `hpgc.label`. A model of another size than the last starts afresh."""
        fields, options = split_search(search)
        with Run(options) as run:
            asked = search_of(_checked(model), run, fields)
            return _labelling(partial(self._handle.call, _next), model, run, asked)
