"""One-shot cuts and binary energies, against SciPy and brute force."""

import contextlib
import ctypes
import gc
import mmap
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import hpgc
import oracle

INF = np.inf


def network(terminals, edges, dtype=float):
    """From each node's (source, sink), and rows of (tail, head, forth, back)."""
    tails, heads, forth, back = zip(*edges, strict=True) if edges else [()] * 4
    capacities = np.array([forth, back], dtype)
    return hpgc.Network(*np.array(terminals, dtype).T, tails, heads, *capacities)


def agree(cut, expected):
    return cut.flow == expected[0] and np.array_equal(cut.labels, expected[1])


@pytest.mark.parametrize("scheduler", oracle.EXACT_SCHEDULERS)
@pytest.mark.parametrize(("shape", "neighbours"), oracle.LATTICES)
def test_full_grids(shape, neighbours, scheduler):
    planes = oracle.random_grid(1, shape, neighbours)
    cut = hpgc.cut(hpgc.Grid(planes[0], planes[1], planes[2:]), scheduler=scheduler, verify=True)
    assert agree(cut, oracle.grid_cut(planes))
    assert (cut.exact, cut.sink_nodes) == (True, cut.labels.sum())
    assert cut.scheduler == scheduler.replace("auto", "sweep")


@pytest.mark.parametrize("variant", ["plain", "mask", "periodic"])
@pytest.mark.parametrize(("shape", "neighbours"), oracle.LATTICES)
def test_grids_of_costs_and_weights(shape, neighbours, variant):
    random = np.random.default_rng(2)
    steps = hpgc.edge_steps(len(shape), neighbours)
    unary = random.integers(0, 100, (*shape, 2))
    weights = random.integers(0, 150 // neighbours, (len(steps), *shape))
    kept = random.random(shape) < (0.8 if variant == "mask" else 1)
    ids = np.arange(kept.size).reshape(shape)
    edges = []
    for step, plane in zip(steps, weights, strict=True):
        for at in np.ndindex(shape):
            to = tuple(np.add(at, step) % shape)
            if (variant == "periodic" or to == tuple(np.add(at, step))) and kept[at] and kept[to]:
                edges += [(ids[at], ids[to], plane[at], plane[at])]
    flow, labels = oracle.Network(np.c_[ids[kept], unary[kept][:, ::-1]], edges, ids.size).cut()
    given = {"plain": {}, "mask": {"mask": kept}, "periodic": {"periodic": True}}[variant]
    cut = hpgc.cut_grid(unary, weights, neighbours=neighbours, **given)
    assert agree(cut, (flow, labels.reshape(shape)))


def test_every_form_of_weights():
    unary = np.random.default_rng(3).integers(0, 40, (6, 7, 2))
    expected = hpgc.cut_grid(unary, np.full((2, 6, 7), 9))
    for weights in (9, np.full((6, 7), 9), (9, 9), [np.full((5, 7), 9), np.full((6, 6), 9)]):
        assert agree(hpgc.cut_grid(unary, weights), (expected.flow, expected.labels))
        assert hpgc.label(hpgc.Model(unary, "potts", weights)).energy == expected.flow
    assert hpgc.cut_grid([[[0, 9], [9, 0]]], (5, 2)).flow == 2  # the second is along axis 1


def test_a_stencil_of_ones_own():
    grid = hpgc.Grid([[9, 0, 0]], [[0, 0, 9]], [[[4, 0, 0]]], offsets=[(0, 2)])
    assert agree(hpgc.cut(grid), (4, [[0, 0, 1]]))


@pytest.mark.parametrize("dtype", [*"bBhHiIqQefd", ">i4", ">f8"])
def test_any_type_and_strides(dtype):
    planes = oracle.random_grid(4)
    expected, typed = oracle.grid_cut(planes), planes.astype(dtype)
    unaligned = np.frombuffer(b"\0" + typed.tobytes(), dtype, offset=1).reshape(planes.shape)
    flipped, stepped = np.flip(np.flip(typed).copy()), typed.repeat(2, -1)[..., ::2]
    for each in (typed, np.asfortranarray(typed), flipped, stepped, unaligned):
        cut = hpgc.cut(hpgc.Grid(each[0], each[1], each[2:]))
        assert agree(cut, expected)
        assert isinstance(cut.flow, float) == (typed.dtype.kind == "f")


def test_arrays_are_borrowed_and_kept_alive():
    unary, weights = np.ones((2, 300, 300)).T, np.ones((2, 300, 300))[:, ::-1]
    tracemalloc.start()
    grid = hpgc.Grid.from_costs(unary, weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
    unary *= 3
    del unary, weights
    gc.collect()
    assert hpgc.cut(grid).flow == 3 * 300 * 300


@pytest.mark.parametrize("scheduler", oracle.EXACT_SCHEDULERS)
def test_nothing_beside_the_weights_is_read(scheduler):
    """Arcs back are views that start before the weights, here in a page that cannot be read."""
    page = mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
    pages[:] = 3
    for fence in (pages[:page], pages[-page:]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), page, 0) == 0
    weights = pages[page:-page].reshape(64, -1)
    unary = np.random.default_rng(7).random((65, weights.shape[1], 2)) * 20
    cut = hpgc.cut_grid(unary, [weights, 3], scheduler=scheduler, verify=True)
    assert cut.flow == pytest.approx(hpgc.cut_grid(unary, 3).flow)


def test_single_precision_takes_narrower_lanes():
    planes = oracle.random_grid(5)
    cut = hpgc.cut(hpgc.Grid(planes[0] / 7, planes[1] / 7, planes[2:] / 7, single_precision=True))
    assert cut.lane_bits == 32
    assert cut.flow == pytest.approx(oracle.grid_cut(planes)[0] / 7, rel=1e-6)
    assert cut.routed_flow == pytest.approx(cut.flow - planes[:2].min(0).sum() / 7)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.lil_matrix])
def test_sparse_matrices(form):
    arcs = np.random.default_rng(6).integers(0, [30, 30, 20], (150, 3))
    matrix = form(sparse.coo_matrix((arcs[:, 2], tuple(arcs.T[:2])), (30, 30)))
    expected = oracle.minimum_cut(30, arcs, 3, 7)
    assert agree(hpgc.cut(hpgc.Network.from_sparse(matrix, 3, 7)), expected)
    assert agree(hpgc.cut(hpgc.Network.from_sparse(matrix * 1.0, 3, 7)), expected)
    assert agree(hpgc.cut(hpgc.Network.from_sparse(matrix, *999 * np.eye(30)[[3, 7]])), expected)


@pytest.mark.parametrize(
    ("terminals", "edges", "dtype", "flow", "labels"),
    [
        ([(7, 2)], [], int, 2, [0]),
        ([(9, 0), (0, 9)], [(0, 1, 2, 7)], int, 2, [0, 1]),
        ([(0, 9), (9, 0)], [(0, 1, 2, 7)], int, 7, [1, 0]),
        ([(5, 0), (0, 0), (0, 5), (0, 0)], [(0, 1, 1, 0), (1, 2, 1, 0)], int, 1, [0, 0, 1, 0]),
        ([(5, 0), (0, 9)], [(0, 1, 3, 0)], int, 3, [0, 1]),
        ([(2e9, 2e9)] * 2, [], np.int32, 4 * 10**9, [0, 0]),
        ([(INF, 0), (0, INF)], [(0, 1, 0.25, 0)], float, 0.25, [0, 1]),
        ([(1e19, 0), (0, 1e19)], [(0, 1, 0.25, 0)], float, 0.25, [0, 1]),
        ([(9, 0), (0, 9)], [(0, 0, 5, 5), (0, 1, 2, 0), (0, 1, 2, 0)], int, 4, [0, 1]),
        (np.zeros((0, 2)), [], int, 0, []),
    ],
)
def test_cases_that_break_other_libraries(terminals, edges, dtype, flow, labels):
    assert agree(hpgc.cut(network(terminals, edges, dtype)), (flow, labels))


def test_floats_end_and_long_paths_do_not_wrap():
    edges = [(0, 1, 1, 1), (1, 2, 1, 1), (2, 0, 0.5, 0.5)]
    assert hpgc.cut(network([(1, 0), (0, 0), (0, 1 - 2**-53)], edges, float)).flow == pytest.approx(
        1
    )
    nodes = np.arange(70_000)
    sizes = np.where(nodes[1:] == 40_000, 2, 3)
    chain = hpgc.Network(9 * (nodes == 0), 9 * (nodes == 69_999), nodes[:-1], nodes[1:], sizes)
    assert hpgc.cut(chain).flow == 2


def test_residuals_past_64_bits_are_right_or_refused():
    wide = network([(2**62, 0), (0, 2**62)], [(0, 1, 2**62, 2**62)], int)
    with contextlib.suppress(OverflowError):
        assert hpgc.cut(wide).flow == 2**62


UNARY = np.zeros((2, 3, 2))
PAIR = [(9, 0), (0, 9)]


@pytest.mark.parametrize(
    ("error", "words", "problem"),
    [
        (ValueError, "edge 1", lambda: network(PAIR, [(0, 1, 1, 1), (0, 1, np.nan, 1)], float)),
        (ValueError, "-1e-09", lambda: network(PAIR, [(0, 1, -1e-9, 1)], float)),
        (ValueError, "edge 0", lambda: network(PAIR, [(0, 2, 1, 1)], int)),
        (ValueError, "-2", lambda: network(PAIR, [(-2, 1, 1, 1)], int)),
        (ValueError, "integer", lambda: hpgc.Network([1, 1], 0, [0.5], [1], 1)),
        (ValueError, "one length", lambda: hpgc.Network([1, 1], 0, [0], [1, 1], 1)),
        (ValueError, "forth has shape", lambda: hpgc.Network([1, 1], 0, [0], [1], [1, 2])),
        (ValueError, "leaves the grid", lambda: hpgc.Grid(UNARY[..., 0], 0, [1] * 4)),
        (ValueError, "unary must", lambda: hpgc.Grid.from_costs(UNARY[..., 0])),
        (ValueError, "weights has shape", lambda: hpgc.Grid.from_costs(UNARY, np.ones((3, 2)))),
        (ValueError, "4 or 8", lambda: hpgc.Grid.from_costs(UNARY, neighbours=6)),
        (ValueError, "masked", lambda: hpgc.Grid.from_costs(np.ma.masked_equal(UNARY, 0))),
        (ValueError, "square", lambda: hpgc.Network.from_sparse(sparse.eye(2, 3), 0, 1)),
        (ValueError, "node 2", lambda: hpgc.Network.from_sparse(sparse.eye(2), 0, 2)),
        (TypeError, "complex", lambda: hpgc.Grid.from_costs(UNARY * 1j)),
        (TypeError, "ndarray", lambda: UNARY),
        (hpgc.InfeasibleError, "hard", lambda: network([(INF, 0), (0, INF)], [(0, 1, INF, 0)])),
        (OverflowError, "64 bits", lambda: network([(2**62, 2**62)] * 2, [], int)),
        (MemoryError, "bytes", lambda: hpgc.Grid(np.broadcast_to(0, (65536, 65537)), 0, [0] * 4)),
    ],
)
def test_errors_name_their_cause(error, words, problem):
    with pytest.raises(error, match=words):
        hpgc.cut(problem(), memory_limit=2**30)


@pytest.mark.parametrize("submodular", [True, False])
def test_binary_energies(submodular):
    for seed in range(10):
        nodes, rows, pairwise = oracle.random_energy(seed, submodular)
        unary = np.zeros((nodes, 2), int)
        np.add.at(unary, rows[:, 0], rows[:, 1:])
        least, minima = oracle.energy_minima(nodes, rows, pairwise)
        found = hpgc.minimise_binary(unary, *pairwise.T[:2], pairwise[:, 2:].reshape(-1, 2, 2))
        decided = found.labels != hpgc.UNDECIDED
        assert (found.submodular, found.undecided) == (submodular, nodes - decided.sum())
        assert found.energy == least if found.exact else found.energy <= least
        assert (minima == found.labels)[:, decided].all(1).any()
