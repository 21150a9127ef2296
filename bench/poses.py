"""What `hpgc.pose` is measured against: the quadratic dynamic programme, and generated figures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Part = dict[str, Any]


def rounded(values: Any) -> Any:
    """Halves go away from zero."""
    return np.trunc(values + np.copysign(0.5, values))


class Quadratic:
    """The energy of hpgc/pose.h, with a table of springs for every pair of placements."""

    def __init__(self, shape: tuple[int, ...], scale: tuple[float, float], step: float) -> None:
        self.shape, self.step, self.middle = shape, step, np.sqrt(scale[0] * scale[1])
        level, self.turn, row, column = np.indices(shape).reshape(4, -1)
        self.scale = np.geomspace(*scale, shape[0])[level]
        self.centre = column + 1j * row

    def joints(self, point: list[float]) -> Array:
        turned = np.exp(2j * np.pi * self.turn / self.shape[1])
        offset = complex(*point) * turned * self.scale / self.step
        return np.asarray(self.centre + rounded(offset.real) + 1j * rounded(offset.imag))

    def bend(self, part: Part, turns: Array) -> Array:
        angles = self.shape[1]
        off = (turns - int(rounded(part["angle"] / 360 * angles))) % angles
        radians = np.minimum(off, angles - off) * 2 * np.pi / angles
        return np.asarray(part["angle_spring"] * radians**2)

    def springs(self, part: Part) -> Array:
        """Indexed by the parent's placement, then the part's."""
        gap = np.abs(self.joints(part["pivot"]) - self.joints(part["anchor"])[:, None])
        return np.asarray(
            part["position_spring"] * (gap * self.step / self.middle) ** 2
            + self.bend(part, self.turn - self.turn[:, None])
            + part["scale_spring"] * np.log(self.scale / self.scale[:, None]) ** 2
        )

    def least(self, parts: list[Part], costs: Array) -> float:
        def belief(name: str) -> Array:
            total = costs[[part["name"] for part in parts].index(name)].ravel().astype(float)
            for child in parts:
                if child["parent"] == name:
                    total += (self.springs(child) + belief(child["name"])).min(axis=1)
            return np.asarray(total)

        root = next(part for part in parts if not part["parent"])
        return float((belief(root["name"]) + self.bend(root, self.turn)).min())


def generated(parts: list[Part], seed: int, flips: float, side: int = 240) -> tuple[Array, Array]:
    """A figure about two units tall in a random pose, and its parts' centres as x + iy."""
    dice = np.random.default_rng(seed)
    scale = side * dice.uniform(0.33, 0.42)
    rows, columns = np.indices((side, side))
    mask = np.zeros((side, side), bool)
    placed: dict[str, tuple[complex, complex]] = {}
    for part in parts:  # parents come first
        swing = 0.3 / np.sqrt(part["angle_spring"])
        axis = np.exp(1j * (np.radians(part["angle"]) + dice.uniform(-swing, swing)))
        centre = side * complex(dice.uniform(0.45, 0.55), dice.uniform(0.38, 0.42))
        if part["parent"]:
            above, along = placed[part["parent"]]
            axis *= along
            joint = above + scale * along * complex(*part["anchor"])
            centre = joint - scale * axis * complex(*part["pivot"])
        placed[part["name"]] = centre, axis
        local = (columns + 1j * rows - centre) / (axis * scale)
        mask |= (abs(local.real) <= part["length"] / 2) & (abs(local.imag) <= part["width"] / 2)
    centres = np.array([centre for centre, _ in placed.values()])
    return mask ^ (dice.random(mask.shape) < flips), centres


def recovered(found: Any, centres: Array) -> Array:
    """Whether each part of a pose is centred within a quarter of its length of the truth."""
    parts = zip(found.parts.values(), centres, strict=True)
    return np.array([abs(complex(at.x, at.y) - centre) < at.length / 4 for at, centre in parts])
