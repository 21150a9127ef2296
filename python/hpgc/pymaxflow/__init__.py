"""The API of PyMaxflow 1.3, solved by hpgc: `from hpgc import pymaxflow as maxflow`."""

import numpy as np

from hpgc.pymaxflow import _maxflow, fastmin
from hpgc.pymaxflow._maxflow import GraphFloat, GraphInt
from hpgc.pymaxflow._structures import moore_structure, vonNeumann_structure
from hpgc.pymaxflow.fastmin import abswap_grid, aexpansion_grid

__all__ = [
    "Graph",
    "GraphFloat",
    "GraphInt",
    "_maxflow",
    "abswap_grid",
    "aexpansion_grid",
    "fastmin",
    "moore_structure",
    "np",
    "vonNeumann_structure",
]

# The release whose API this is, for programs that check.
__version__ = "1.3.2"
__version_core__ = (3, 0, 4)

Graph: dict[type, type[GraphInt] | type[GraphFloat]] = {int: GraphInt, float: GraphFloat}
