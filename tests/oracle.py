"""Random graphs, and their minimum cuts by SciPy."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

LATTICES = [((9, 14), 4), ((11, 7), 8), ((4, 5, 6), 6), ((3, 5, 4), 26)]
EXACT_SCHEDULERS = ["auto", "sweep", "hierarchical", "serial"]


def minimum_cut(nodes, arcs, source, sink):
    """The flow, and labels that are 1 on the smallest sink side. Arcs are (tail, head, size)."""
    tails, heads, sizes = np.array(arcs, np.int32).reshape(-1, 3).T
    capacity = sparse.csr_matrix((sizes * (tails != heads), (tails, heads)), (nodes, nodes))
    result = csgraph.maximum_flow(capacity, source, sink)
    residual = (capacity - result.flow) > 0
    labels = np.zeros(nodes, np.uint8)
    labels[csgraph.breadth_first_order(residual.T, sink, return_predecessors=False)] = 1
    return int(result.flow_value), labels


@dataclass
class Network:
    terminals: np.ndarray  # rows of (node, from the source, to the sink)
    edges: np.ndarray  # rows of (tail, head, forth, back)
    nodes: int

    def cut(self):
        source, sink = self.nodes, self.nodes + 1
        arcs = [arc for v, a, b in self.terminals for arc in ((source, v, a), (v, sink, b))]
        arcs += [arc for p, q, a, b in self.edges for arc in ((p, q, a), (q, p, b))]
        flow, labels = minimum_cut(self.nodes + 2, arcs, source, sink)
        return flow, labels[:-2]


def random_network(seed, nodes=40):
    """With repeated terminals, repeated edges, loops, and nodes that have neither."""
    random = np.random.default_rng(seed)
    terminals = random.integers(0, [nodes, 100, 100], (nodes, 3))
    return Network(terminals, random.integers(0, [nodes, nodes, 20, 20], (2 * nodes, 4)), nodes)


def grid_arcs(shape, neighbours):
    """Each (plane, tail, head) that stays inside the grid."""
    steps = [step for step in itertools.product((-1, 0, 1), repeat=len(shape)) if any(step)]
    if neighbours < len(steps):
        steps = [step for step in steps if np.count_nonzero(step) == 1]
    for (k, step), tail in itertools.product(enumerate(steps), np.ndindex(shape)):
        head = tuple(map(sum, zip(tail, step, strict=True)))
        if all(0 <= at < size for at, size in zip(head, shape, strict=True)):
            yield 2 + k, tail, head


def random_grid(seed, shape=(9, 14), neighbours=4):
    """Its capacities fit every type."""
    random = np.random.default_rng(seed)
    planes = np.zeros((2 + neighbours, *shape), np.int64)
    planes[:2] = random.integers(0, 128, planes[:2].shape)
    for plane, tail, _ in grid_arcs(shape, neighbours):
        planes[plane][tail] = random.integers(0, 100 // neighbours)
    return planes


def grid_cut(planes):
    shape = planes.shape[1:]
    ids = np.arange(planes[0].size).reshape(shape)
    terminals = np.stack([ids, *planes[:2]], -1).reshape(-1, 3)
    edges = [(ids[p], ids[q], planes[k][p], 0) for k, p, q in grid_arcs(shape, len(planes) - 2)]
    flow, labels = Network(terminals, np.array(edges), ids.size).cut()
    return flow, labels.reshape(shape)


def row_grid(terminals, edges=(), dtype=np.int64):
    """One row of nodes, from each one's (source, sink) and the (forth, back) to the next."""
    planes = np.zeros((6, 1, len(terminals)), dtype)
    planes[:2, 0] = np.array(terminals, dtype).T
    for x, (forth, back) in enumerate(edges):
        planes[4, 0, x], planes[3, 0, x + 1] = forth, back
    return planes


def dimacs_text(nodes, arcs, source, sink):
    lines = [f"p max {nodes} {len(arcs)}", f"n {source + 1} s", f"n {sink + 1} t"]
    return "\n".join(lines + [f"a {p + 1} {q + 1} {size}" for p, q, size in arcs]) + "\n"


def random_energy(seed, submodular, nodes=9):
    """The count of nodes, rows of (node, E0, E1) and rows of (tail, head, E00, E01, E10, E11)."""
    random = np.random.default_rng(seed)
    unary = random.integers(0, [nodes, 60, 60], (2 * nodes, 3))
    ends = [random.choice(nodes, 2, replace=False) for _ in range(2 * nodes)]
    tables = random.integers(0, 30, (len(ends), 4))
    if submodular:
        tables[:, 1] += np.maximum(tables @ [1, -1, -1, 1], 0)
    return nodes, unary, np.hstack([ends, tables])


def energy_minima(nodes, unary, pairwise):
    """The least energy, and every labelling that has it, by brute force."""
    labels = np.array(list(itertools.product((0, 1), repeat=nodes)))
    energy = sum(row[1 + labels[:, row[0]]] for row in unary)
    energy += sum(row[2 + 2 * labels[:, row[0]] + labels[:, row[1]]] for row in pairwise)
    return energy.min(), labels[energy == energy.min()]
