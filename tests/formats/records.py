"""The .bbk and .bq formats again, apart from hpgc's reader and writer."""

import struct

import numpy as np
import snappy

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]  # by their codes


def record_type(ids, values, kind):
    return np.dtype([("ids", "<u8", (ids,)), ("values", "<" + kind, (values,))], align=True)


def encode_list(rows, ids, kind, compress):
    records = np.zeros(len(rows), record_type(ids, rows.shape[1] - ids, kind))
    records.view(np.uint8)[:] = 0xAB  # C leaves anything in the padding
    records["ids"], records["values"] = rows[:, :ids], rows[:, ids:]
    if not compress:
        return records.tobytes()
    packed = snappy.compress(records.tobytes())
    return struct.pack("<Q", len(packed)) + packed


def encode(magic, kinds, nodes, node_rows, edge_rows, compress=False):
    """`kinds` has the edges' type and, in a .bbk, then the nodes'."""
    return (
        (magic.lower() if compress else magic)
        + bytes(map(TYPES.index, kinds))
        + struct.pack("<3Q", nodes, len(node_rows), len(edge_rows))
        + encode_list(node_rows, 1, kinds[-1], compress)
        + encode_list(edge_rows, 2, kinds[0], compress)
    )


def bbk(network, kinds=("i4", "i4"), compress=False):
    return encode(b"BBQ", kinds, network.nodes, network.terminals, network.edges, compress)


def bq(nodes, unary, pairwise, kind="i4", compress=False):
    return encode(b"BQPBO", [kind], nodes, unary, pairwise, compress)


def decode(file):
    """The node rows, the edge rows and the count of nodes of a binary stream."""
    magic = file.read(3)
    energy = magic.upper() == b"BQP"
    kinds = [TYPES[code] for code in (file.read(3)[2:] if energy else file.read(2))]
    nodes, *counts = struct.unpack("<3Q", file.read(24))
    layouts = record_type(1, 2, kinds[-1]), record_type(2, 4 if energy else 2, kinds[0])
    lists = []
    for count, layout in zip(counts, layouts, strict=True):
        if magic.islower():
            data = snappy.uncompress(file.read(*struct.unpack("<Q", file.read(8))))
        else:
            data = file.read(count * layout.itemsize)
        records = np.frombuffer(data, layout)
        assert len(records) == count
        lists.append(np.hstack([records["ids"].astype(np.int64), records["values"]]))
    assert not file.read()
    return *lists, nodes
