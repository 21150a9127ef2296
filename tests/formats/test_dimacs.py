"""The DIMACS max-flow format."""

import gzip
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

from oracle import dimacs_text, minimum_cut

pytestmark = pytest.mark.usefixtures("scratch")

HEAD = "p max 4 5\nn 1 s\nn 4 t\n"
ARCS = "a 1 2 9\na 1 3 2\na 2 3 3\na 2 4 4\na 3 4 8\n"
TEXT, ANSWER = HEAD + ARCS, (9, [0, 0, 1, 1])


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_with_terminals_anywhere(hpgc, seed):
    """They have loops, repeats, and arcs into the source, out of the sink and straight across."""
    random = np.random.default_rng(seed)
    nodes = 2 + seed // 2
    source, sink = random.choice(nodes, 2, replace=False)
    arcs = []
    for tail, head, forth, back in random.integers(0, [nodes, nodes, 9, 9], (4 * nodes, 4)):
        arcs += [(tail, head, forth), (head, tail, back), (head, tail, 1)][: 1 + back % 3]
    graph = (nodes, arcs, source, sink)
    assert_equal(hpgc.cut("-", "--verify", input=dimacs_text(*graph)), minimum_cut(*graph))


SPELLINGS = {
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "tabs": TEXT.replace(" ", "\t"),
    "padding": TEXT.replace(" ", "   ").replace("\n", " \n  "),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n \t\n"),
    "comment lines": "c é\n" + TEXT.replace("\n", "\nc a 1 4 99\nc\n# x\n"),
    "comments after fields": TEXT.replace("\n", " c 7\n"),
    "no final newline": TEXT.rstrip(),
    "byte order mark": "\ufeff" + TEXT,
    "capitals": TEXT.upper(),
    "terminals last": "p max 4 5\n" + ARCS + "n 4 t\nn 1 s\n",
    "whole numbers as decimals": TEXT.replace(" 9", " 9.0").replace(" 8", " 0.8e1"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(hpgc, spelling):
    Path("graph.max").write_bytes(SPELLINGS[spelling].encode())
    assert_equal(hpgc.cut("graph.max"), ANSWER)


def test_gzip_in_one_member_or_several(hpgc):
    whole, head, arcs = (gzip.compress(text.encode()) for text in (TEXT, HEAD, ARCS))
    for packed in (whole, head + arcs):
        Path("graph.max.gz").write_bytes(packed)
        assert_equal(hpgc.cut("graph.max.gz"), ANSWER)
        assert_equal(hpgc.cut("-", input=packed, text=False), ANSWER)


def test_damaged_gzip(hpgc):
    packed = gzip.compress(TEXT.encode())
    for damaged in (packed[:2], packed[:-1], packed[:-8] + bytes(8), packed + b"more"):
        Path("graph.max.gz").write_bytes(damaged)
        assert "gzip data is damaged" in hpgc.error("cut", "graph.max.gz")


def test_a_small_gzip_cannot_fill_memory(hpgc):
    Path("graph.max.gz").write_bytes(gzip.compress(b"\n" * 2**20) * 100)
    assert "unpack it first" in hpgc.error("cut", "graph.max.gz")


def chain(*capacities):
    arcs = [(v, v + 1, size) for v, size in enumerate(capacities)]
    return dimacs_text(len(arcs) + 1, arcs, 0, len(arcs))


@pytest.mark.parametrize(
    ("capacities", "flow"),
    [
        ((7,), 7),
        ((2**58 + 2, 2**58 + 1, 2**58 + 3), 2**58 + 1),
        (("inf", 3, "Infinity"), 3),
        ((5, 3, 0.25, math.inf), 0.25),
        ((0.5, 3, 7), 0.5),
        ((1e19, 0.25, 1e19), 0.25),
        ((3,) * 40_000 + (2,) + (3,) * 30_000, 2),
    ],
)
def test_capacities(hpgc, capacities, flow):
    found = hpgc.json("cut", "-", input=chain(*capacities))["flow"]
    assert (found, type(found)) == (flow, type(flow))


def test_no_arcs(hpgc):
    assert_equal(hpgc.cut("-", input="p max 3 0\nn 3 s\nn 1 t"), (0, [1, 0, 0]))


def test_a_grid_is_recognised(hpgc, root):
    move = root / "examples/data/motorcycle-move.npy.gz"
    hpgc.json("convert", move, "move.max")
    flow, labels = hpgc.cut(move)
    assert_equal(hpgc.cut("move.max", "--scheduler", "sweep"), (flow, [0, 1, *labels.flat]))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "no graph"),
        ("c nothing\n", 1, "no graph"),
        ("hello\n", 1, "found 'hello'"),
        (ARCS + HEAD, 1, "p max NODES ARCS"),
        (TEXT.replace("max", "min"), 1, "found 'min'"),
        (TEXT.replace("4 5", "4"), 1, "count of arcs is missing"),
        (TEXT.replace("4 5", "-4 5"), 1, "found '-4'"),
        (TEXT.replace("4 5", "4 6"), 1, "6 arcs are declared, but the file has 5"),
        (TEXT.replace("4 5", f"4 {10**17}"), 1, "but the file has 5"),
        (TEXT.replace("4 5", "4 4"), 8, "more arcs than the 4"),
        ("p max 4000000000 0\nn 1 s\nn 2 t\n", 1, "too many"),
        (TEXT + HEAD, 9, "second problem line"),
        (TEXT.replace("4 t", "1 t"), 3, "both the source and the sink"),
        (TEXT.replace("4 t", "4 s"), 3, "second source"),
        (TEXT.replace("4 t", "4 x"), 3, "'s' or 't'"),
        (TEXT.replace("n 4 t\n", ""), 1, "no sink"),
        (TEXT.replace("n 1 s\n", ""), 1, "no source"),
        (TEXT.replace("a 2 3", "a 0 3"), 6, "no node 0"),
        (TEXT.replace("a 2 3", "a 2 5"), 6, "no node 5"),
        (TEXT.replace("a 2 3", "a -2 3"), 6, "found '-2'"),
        (TEXT.replace("a 2 3", "e 2 3"), 6, "found 'e'"),
        (TEXT.replace("3 3", "3"), 6, "is missing"),
        (TEXT.replace("3 3", "3 3 3"), 6, "end of the line"),
        (TEXT.replace("3 3", "3 -1e-9"), 6, "found '-1e-9'"),
        (TEXT.replace("3 3", "3 nan"), 6, "found 'nan'"),
        (TEXT.replace("3 3", "3 1,5"), 6, "found '1,5'"),
        (TEXT.replace("3 3", "3 \033[2J"), 6, "found '?[2j'"),
        (TEXT.replace("3 3", f"3 {2**63}"), 6, "does not fit"),
        (TEXT.replace("3 3", "3 1e999"), 6, "does not fit"),
        (TEXT.replace("3 3", "3 x").replace("\n", "\r\n\r\n"), 11, "found 'x'"),
        (TEXT + "a", 9, "more arcs"),
    ],
)
def test_errors_give_the_line(hpgc, text, line, message):
    Path("graph.max").write_bytes(text.encode())
    error = hpgc.error("cut", "graph.max")
    assert f"graph.max: line {line}: " in error and message in error


def test_infinite_flow_and_overflow(hpgc):
    assert "infeasible" in hpgc.error("cut", "-", input=chain("inf", "inf", "inf"))
    assert "64 bits" in hpgc.error("cut", "-", input=dimacs_text(2, [(0, 1, 2**62)] * 3, 0, 1))


@pytest.mark.parametrize(
    ("name", "flow"),
    [
        ("boost/max_flow", 13),
        ("boost/max_flow2", 5),
        ("boost/max_flow3", 387),
        ("boost/max_flow4", 0),
        ("boost/max_flow5", 0),
        ("boost/max_flow6", 112),
        ("boost/max_flow7", 124),
        ("boost/max_flow8", 251),
        ("boost/max_flow9", 640),
        ("igraph/ak-4102", 8207),
        ("pseudo/dimacsMaxf", 15),
    ],
)
def test_public_files(hpgc, public_data, name, flow):
    path = public_data / f"dimacs/{name}.max"
    for scheduler in ("auto", "hierarchical", "serial"):
        assert hpgc.json("cut", path, "--verify", "--scheduler", scheduler)["flow"] == flow
