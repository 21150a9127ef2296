"""Branch-and-mincut over a tree of the caller's."""

from collections.abc import Callable, Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
    pointer,
)
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, Shape, broadcast
from hpgc._images import refuse_zeros
from hpgc._library import Struct, declare, fitting
from hpgc._run import Options, Run, Unpack, hpgc_options, keeping_best
from hpgc.grids import Weights, hpgc_lattice, lattice_of, padded, weights_by_step

_MOST_CHILDREN = 16
_MOST_TERM = 2**30 - 1  # so that differences fit 32 bits


class hpgc_branch(Struct):
    _fields_ = (("first", c_int64), ("count", c_int64), ("own", c_int64 * 4))


class hpgc_bound(Struct):
    _fields_ = (
        ("constant", c_int64),
        ("costs", POINTER(c_int32)),
        ("arcs", POINTER(c_int32)),
        ("first", c_int64),
        ("end", c_int64),
        ("scratch", c_void_p),
    )


_Split = CFUNCTYPE(c_int, c_void_p, POINTER(hpgc_branch), POINTER(hpgc_branch))
_Bound = CFUNCTYPE(c_bool, c_void_p, POINTER(hpgc_branch), POINTER(hpgc_bound))


class hpgc_tree(Struct):
    _fields_ = (
        ("lattice", hpgc_lattice),
        ("root", hpgc_branch),
        ("context", c_void_p),
        ("split", _Split),
        ("bound", _Bound),
        ("arcs", c_void_p),
        ("arcs_vary", c_bool),
        ("estimate", CFUNCTYPE(c_int64, c_void_p, POINTER(hpgc_branch))),
        ("guess", POINTER(hpgc_branch)),
        ("scratch_bytes", c_size_t),
        ("concurrent", c_bool),
        ("time_limit", c_double),
        ("queue", c_int64),
    )


class hpgc_searched(Struct):
    _fields_ = (
        ("best", hpgc_branch),
        ("energy", c_int64),
        ("gap", c_int64),
        ("exact", c_bool),
        ("hypotheses", c_int64),
        ("bounds", c_int64),
        ("cuts", c_int64),
        ("threads", c_int),
        ("peak_bytes", c_size_t),
    )


_search = declare("hpgc_branch_and_mincut", hpgc_tree, hpgc_options, c_void_p, hpgc_searched)


@dataclass(frozen=True)
class Branch:
    """A set of `count` hypotheses, whose lowest index is `first`."""

    first: int
    count: int = 1
    own: tuple[int, ...] = (0, 0, 0, 0)
    """Up to four integers of your own, which come back padded with zeros."""


class Bound(NamedTuple):
    """Each term's least value over a branch, in integers."""

    foreground: ArrayLike
    background: ArrayLike
    constant: int = 0
    weights: Weights | None = None
    """Needed if, and only if, the search has none."""


@dataclass(frozen=True, eq=False)
class Searched:
    """What `branch_and_mincut` found."""

    labels: Array
    best: Branch
    energy: int
    gap: int
    """No energy is lower by more than this."""
    exact: bool
    hypotheses: int
    """Tried or ruled out."""
    bounds: int
    cuts: int
    threads: int
    peak_bytes: int


def _halves(parent: Branch) -> tuple[Branch, Branch]:
    half = parent.count // 2
    return Branch(parent.first, half), Branch(parent.first + half, parent.count - half)


def _packed(branch: Branch) -> hpgc_branch:
    if len(branch.own) > 4:
        raise ValueError(f"a branch has room for 4 integers of its own, not {len(branch.own)}")
    own = tuple(fitting(c_int64, each, "own") for each in branch.own)
    return hpgc_branch(first=branch.first, count=branch.count, own=own)


def _unpacked(branch: hpgc_branch) -> Branch:
    return Branch(branch.first, branch.count, tuple(branch.own))


def _whole(values: ArrayLike, name: str, shape: Shape) -> Array:
    array = broadcast(values, name, shape)
    if array.dtype.kind == "f":
        raise TypeError(f"{name} must be integers: scale and round them")
    if max(int(array.max()), -int(array.min())) > _MOST_TERM:
        raise OverflowError(f"{name} must be less than 2**30 in size")
    return array.astype(np.int32, copy=False)


def _arcs(weights: Weights, shape: Shape, neighbours: int | None) -> Array:
    planes = reversed(weights_by_step(weights, shape, neighbours).items())
    whole = [_whole(padded(each, step, shape), "weights", shape) for step, each in planes]
    return np.ascontiguousarray(whole)


def branch_and_mincut(
    shape: Sequence[int],
    root: int | Branch,
    bound: Callable[[Branch], Bound],
    *,
    split: Callable[[Branch], Sequence[Branch]] = _halves,
    weights: Weights | None = None,
    neighbours: int | None = None,
    guess: Branch | None = None,
    concurrent: bool = False,
    time_limit: float | None = None,
    **options: Unpack[Options],
) -> Searched:
    """The mask and the hypothesis of least energy. Of equal ones the lowest index wins.

    shape: of the mask, in 2D or 3D.
    root: all hypotheses, or their count.
    bound: gives a `Bound`, which for a single hypothesis is its energy.
    split: gives a branch's 2 to 16 children; by default the halves of its run of indices.
    weights: the costs of parting neighbours, as for a `Grid`, unless each bound has its own.
    guess: a hypothesis that is likely to be good.
    concurrent: `bound` and `split` may run on several threads at once, not just the calling one.
    time_limit: seconds after which it gives the best mask so far, and the `gap`.

    An exception that ends the search, such as Ctrl-C's, has any such result as `best_so_far`.
    """
    size = tuple(shape)
    lattice = lattice_of(size, neighbours)
    if min(size) < 1:
        raise ValueError(f"the mask has no pixels: its shape is {size}")
    refuse_zeros(time_limit=time_limit)
    arcs = None if weights is None else _arcs(weights, size, neighbours)

    def fill(_: object, branch: Any, out: Any) -> None:
        given, terms = Bound(*bound(_unpacked(branch[0]))), out[0]
        if (given.weights is None) == (weights is None):
            raise ValueError("either the search or each bound must have weights, but not both")
        background = _whole(given.background, "background", size)
        costs = np.ctypeslib.as_array(terms.costs, size)
        np.subtract(_whole(given.foreground, "foreground", size), background, out=costs)
        constant = fitting(c_int64, given.constant, "constant") + int(background.sum(dtype="i8"))
        terms.constant = fitting(c_int64, constant, "constant")
        if given.weights is not None:
            own = _arcs(given.weights, size, neighbours)
            np.ctypeslib.as_array(terms.arcs, own.shape)[...] = own

    def divide(_: object, parent: Any, children: Any) -> int:
        parts = list(split(_unpacked(parent[0])))
        for i, part in enumerate(parts[:_MOST_CHILDREN]):
            children[i] = _packed(part)
        return len(parts)

    labels, result = np.empty(size, np.uint8), hpgc_searched()

    def answer() -> Searched:
        fields: dict[str, Any] = result.unpack() | {"best": _unpacked(result.best)}
        return Searched(labels, **fields)

    with keeping_best(lambda: answer() if result.hypotheses else None), Run(options) as run:
        tree = hpgc_tree(
            lattice=lattice,
            root=_packed(root if isinstance(root, Branch) else Branch(0, root)),
            split=run.callback(_Split, divide),
            bound=run.callback(_Bound, fill),
            arcs=None if arcs is None else arcs.ctypes.data,
            arcs_vary=arcs is None,
            guess=None if guess is None else pointer(_packed(guess)),
            concurrent=concurrent,
            time_limit=time_limit,
        )
        _search(tree, run.options, labels.ctypes.data, result)
    return answer()
