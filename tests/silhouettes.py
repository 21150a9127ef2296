"""Letters as example shapes, and noisy pictures of them."""

import numpy as np
from PIL import Image, ImageOps

BARS = {  # top, bottom, left, right
    "F": [(0, 50, 0, 12), (0, 10, 0, 36), (20, 30, 0, 28)],
    "L": [(0, 50, 0, 14), (36, 50, 0, 38)],
    "T": [(0, 13, 0, 44), (0, 50, 15, 29)],
}


def letter(name):
    mask = np.zeros((50, 44), np.uint8)
    for top, bottom, left, right in BARS[name]:
        mask[top:bottom, left:right] = 255
    return np.pad(mask, 15)


def scene(name, corner, *, mirrored=False, angle=0, contrast=70):
    """A picture of the letter, turned clockwise, and its true mask."""
    drawn = Image.fromarray(letter(name))
    canvas = Image.new("L", (130, 110))
    canvas.paste((ImageOps.mirror(drawn) if mirrored else drawn).rotate(-angle), corner)
    truth = np.array(canvas) > 0
    noisy = np.random.default_rng(0).normal(128 + contrast * truth, 25)
    return noisy.clip(0, 255).astype(np.uint8), truth


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()
