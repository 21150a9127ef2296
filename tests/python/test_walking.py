"""The methods that spread seeds, against SciPy's solvers and scikit-image's random walker."""

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

import hpgc

METHODS = ["random-walker", "shortest-path", "watershed", "power-watershed"]
SHAPES = [(110, 130), (18, 20, 22)]


def scene(shape, noise=0.02):
    """Islands of three greys, and nine seeds of three classes."""
    dice = np.random.default_rng(len(shape))
    smooth = ndimage.gaussian_filter(dice.normal(size=shape), 2)
    picture = np.digitize(smooth / smooth.std(), [-0.5, 0.5]) / 2 + dice.normal(0, noise, shape)
    seeds = np.zeros(shape, np.uint8)
    seeds.flat[dice.choice(seeds.size, 9, replace=False)] = np.arange(9) % 3 + 1
    return picture.astype(np.float32).astype(float), seeds


def edges_of(picture):
    """Tails, heads and differences, along the axes."""
    index = np.arange(picture.size).reshape(picture.shape)
    tails, heads = (
        np.concatenate([np.delete(index, end, axis).ravel() for axis in range(picture.ndim)])
        for end in (-1, 0)
    )
    return tails, heads, picture.flat[heads] - picture.flat[tails]


def weights_of(differences, sigma):
    return np.exp(-(differences**2) / (2 * sigma**2)) + 1e-10


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sigma", [0.3, 0.08, 0.01])
def test_chances_solve_the_equations_however_faint_the_weights(shape, sigma):
    picture, seeds = scene(shape)
    tails, heads, differences = edges_of(picture)
    identity = sparse.identity(picture.size, format="csr")
    gradient = identity[heads] - identity[tails]
    flow = sparse.diags(weights_of(differences, sigma)) @ gradient
    free = seeds.ravel() == 0
    laplacian = (gradient.T @ flow).tocsr()[free][:, free].tocsc()
    factors = splu(laplacian, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    truth = (seeds.reshape(-1, 1) == [1, 2, 3]).astype(float)
    for _ in range(4):  # elimination alone loses the faint weights
        truth[free] -= factors.solve((gradient.T @ (flow @ truth))[free])

    chances = hpgc.segment_chances(picture, seeds, sigma=sigma)
    assert np.abs(chances.reshape(3, -1).T - truth).max() < 1e-4
    labels = hpgc.segment(picture, seeds, method="random-walker", sigma=sigma).labels
    assert np.array_equal(labels, chances.argmax(0))


@pytest.mark.parametrize("shape", SHAPES)
def test_chances_are_scikit_images(shape):
    peer = pytest.importorskip("skimage.segmentation")
    picture, seeds = scene(shape, noise=0.1)
    theirs = peer.random_walker(picture, seeds, beta=130, mode="bf", return_full_prob=True)
    ours = hpgc.segment_chances(picture, seeds, sigma=np.sqrt(5 * picture.std() / 130))
    assert np.abs(ours - theirs).max() < 1e-4


@pytest.mark.parametrize("shape", SHAPES)
def test_shortest_paths_are_dijkstras(shape):
    picture, seeds = scene(shape)
    tails, heads, differences = edges_of(picture)
    graph = sparse.csr_matrix((1 / weights_of(differences, 0.2), (tails, heads)), [seeds.size] * 2)
    far = np.array(
        [
            csgraph.dijkstra(graph, False, np.flatnonzero(seeds == s), min_only=True)
            for s in (1, 2, 3)
        ]
    )
    labels = hpgc.segment(picture, seeds, method="shortest-path", sigma=0.2).labels
    assert np.allclose(np.choose(labels.ravel(), far), far.min(0), rtol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("method", ["watershed", "power-watershed"])
def test_watersheds_are_kruskals_forest(shape, method):
    picture, seeds = scene(shape)
    tails, heads, differences = edges_of(picture)
    graph = sparse.csr_matrix(
        (np.abs(differences) + 1, (tails, heads)), [seeds.size + 1] * 2
    ).tolil()
    graph[np.flatnonzero(seeds), seeds.size] = 0.5  # a root that holds every seed
    forest = csgraph.minimum_spanning_tree(graph).tocsr()[:-1, :-1]
    _, tree = csgraph.connected_components(forest, directed=False)
    labels = hpgc.segment(picture, seeds, method=method).labels
    assert np.array_equal(labels.ravel() + 1, np.bincount(tree, seeds.ravel())[tree])


@pytest.mark.parametrize("levels", [8, 3000])
def test_a_watershed_of_whole_numbers_keeps_a_lightest_forest(levels):
    picture, seeds = scene(SHAPES[0], noise=0.1)
    picture = (picture * levels).round()
    tails, heads, differences = edges_of(picture)
    labels = hpgc.segment(picture, seeds, method="watershed").labels.ravel()
    marked = np.flatnonzero(seeds)

    def lightest(kept):
        weights = np.r_[np.abs(differences[kept]) + 1, np.full(marked.size, 0.5)]
        ends = np.r_[tails[kept], marked], np.r_[heads[kept], np.full(marked.size, seeds.size)]
        forest = csgraph.minimum_spanning_tree(
            sparse.csr_matrix((weights, ends), [seeds.size + 1] * 2)
        )
        return forest.nnz, forest.sum()

    assert lightest(labels[tails] == labels[heads]) == lightest(slice(None))


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_picture_is_split_between_its_seeds(method):
    seeds = np.zeros((7, 40), np.uint8)
    seeds[:, 0], seeds[:, -1] = 2, 200
    labels = hpgc.segment(np.full(seeds.shape, 9), seeds, method=method, neighbours=8).labels
    assert np.all(labels[:, :20] == 1)
    assert np.all(labels[:, 20:] == 199)


def test_equal_steps_are_one_plateau():
    ramp, seeds = np.arange(3, 250, 7, dtype=np.uint8)[None], np.zeros((1, 36))
    seeds[0, 0], seeds[0, -1] = 1, 2
    chances = hpgc.segment_chances(ramp, seeds, method="power-watershed")
    assert np.allclose(chances[1], np.linspace(0, 1, 36), atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_seeds_everywhere_are_kept_and_one_class_is_refused(method):
    seeds = np.arange(12).reshape(3, 4) % 3 + 1
    assert np.array_equal(hpgc.segment(seeds, seeds, method=method).labels + 1, seeds)
    with pytest.raises(ValueError, match="object"):
        hpgc.segment(seeds, seeds == 1, method=method)
