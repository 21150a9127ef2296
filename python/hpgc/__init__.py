"""Exact parallel graph cuts. NumPy arrays go in, with any type and strides, and come out.

Each call that solves takes the keywords of `Options`, releases the GIL, and answers Ctrl-C.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hpgc._arrays import INFINITE
from hpgc._library import InfeasibleError, NotSolvedError, TooLargeError, UncertifiedError
from hpgc._library import version as __version__
from hpgc._run import Options
from hpgc.cuts import Cut, Network, cut, cut_grid
from hpgc.grids import Grid, edge_steps

if TYPE_CHECKING:
    from hpgc.binary import UNDECIDED, BinaryLabelling, minimise_binary
    from hpgc.branching import Bound, Branch, Searched, branch_and_mincut
    from hpgc.denoising import Denoised, denoise
    from hpgc.disparity import (
        Disparities,
        StereoErrors,
        StereoStream,
        stereo,
        stereo_errors,
        stereo_points,
        stereo_preview,
    )
    from hpgc.distances import Gauge, Match, distance, match, nearest
    from hpgc.graph import Flows, Graph
    from hpgc.labelling import Labeller, Labelling, Model, energy, fuse, label
    from hpgc.posing import Placement, Pose, figure, pose, pose_from_costs
    from hpgc.profiling import profile
    from hpgc.segmentation import Scribbler, Segmented, segment
    from hpgc.shapes import PlacedShape, Shapes
    from hpgc.walking import segment_chances
else:

    def __getattr__(name: str) -> object:
        for module in _LOADED_ON_USE if name in __all__ else ():
            if name in (names := vars(import_module(f"hpgc.{module}"))):
                return globals().setdefault(name, names[name])
        raise AttributeError(f"module 'hpgc' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


# Those above, in the order in which they are searched for a name.
_LOADED_ON_USE = (
    *("graph", "labelling", "binary", "distances", "shapes", "segmentation", "walking"),
    *("denoising", "disparity", "branching", "profiling", "posing"),
)

__all__ = [
    "INFINITE",
    "UNDECIDED",
    "BinaryLabelling",
    "Bound",
    "Branch",
    "Cut",
    "Denoised",
    "Disparities",
    "Flows",
    "Gauge",
    "Graph",
    "Grid",
    "InfeasibleError",
    "Labeller",
    "Labelling",
    "Match",
    "Model",
    "Network",
    "NotSolvedError",
    "Options",
    "PlacedShape",
    "Placement",
    "Pose",
    "Scribbler",
    "Searched",
    "Segmented",
    "Shapes",
    "StereoErrors",
    "StereoStream",
    "TooLargeError",
    "UncertifiedError",
    "__version__",
    "branch_and_mincut",
    "cut",
    "cut_grid",
    "denoise",
    "distance",
    "edge_steps",
    "energy",
    "figure",
    "fuse",
    "label",
    "match",
    "minimise_binary",
    "nearest",
    "pose",
    "pose_from_costs",
    "profile",
    "segment",
    "segment_chances",
    "stereo",
    "stereo_errors",
    "stereo_points",
    "stereo_preview",
]
