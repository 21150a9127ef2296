"""Denoising and inpainting."""

from collections.abc import Sequence
from ctypes import c_bool, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from hpgc._arrays import Array, hpgc_array, numbers, view
from hpgc._images import hpgc_image, image_of, refuse_zeros
from hpgc._library import Enum, Struct, declare
from hpgc._run import Options, Run, Unpack, hpgc_options
from hpgc.labelling import Method, hpgc_method

Noise = Literal["auto", "gaussian", "impulse", "flips"]
Prior = Literal["tv", "quadratic", "truncated-linear", "truncated-quadratic"]


class hpgc_noise(Enum):
    prefix = "HPGC_NOISE_"
    names = get_args(Noise)


class hpgc_prior(Enum):
    prefix = "HPGC_PRIOR_"
    names = get_args(Prior)


class hpgc_denoiser(Struct):
    _fields_ = (
        ("noise", hpgc_noise),
        ("sigma", c_double),
        ("flip", c_double),
        ("prior", hpgc_prior),
        ("smoothness", c_double),
        ("truncation", c_double),
        ("neighbours", c_int),
        ("levels", c_int),
        ("holes", hpgc_array),
        ("known", hpgc_array),
        ("method", hpgc_method),
        ("cycles", c_int),
    )


class hpgc_denoised(Struct):
    _fields_ = (
        ("noise", hpgc_noise),
        ("sigma", c_double),
        ("flip", c_double),
        ("smoothness", c_double),
        ("truncation", c_double),
        ("levels", c_int),
        ("energy", c_double),
        ("bound", c_double),
        ("gap", c_double),
        ("exact", c_bool),
        ("cuts", c_int64),
        ("threads", c_int),
    )


_denoise = declare("hpgc_denoise", hpgc_image, hpgc_denoiser, hpgc_options, c_void_p, hpgc_denoised)


@dataclass(frozen=True, eq=False)
class Denoised:
    """What `denoise` found, and the model that it minimised."""

    image: Array
    """Of the noisy picture's shape and type."""
    noise: Noise
    sigma: float
    flip: float
    smoothness: float
    truncation: float
    levels: int
    energy: float
    bound: float
    """On the energy, as in `Labelling`."""
    gap: float
    """The energy less the bound."""
    exact: bool
    """No picture of these levels has less energy."""
    cuts: int
    threads: int


def denoise(
    image: ArrayLike,
    *,
    noise: Noise = "auto",
    sigma: float | None = None,
    flip: float | None = None,
    prior: Prior = "tv",
    smoothness: float | None = None,
    truncation: float | None = None,
    neighbours: int | None = None,
    levels: int | None = None,
    holes: ArrayLike | None = None,
    known: ArrayLike | None = None,
    method: Method = "auto",
    cycles: int | None = None,
    spacing: Sequence[float] | None = None,
    colour: bool | None = None,
    **options: Unpack[Options],
) -> Denoised:
    """Minimises the sum of D(u - image) over pixels and smoothness * V(u_p - u_q) over edges.

    What is left out is estimated from the picture. Amounts are in the picture's own units.

    noise: D is d^2 for "gaussian", |d| for "impulse", and log((1 - flip) / flip) for "flips" in a
        picture of two values.
    sigma: the standard deviation of Gaussian noise.
    flip: the probability that a pixel was flipped or replaced.
    prior: V is |d| for "tv", or d^2; a truncated one is at most `truncation`.
    levels: how many values u may take, from the least known one to the greatest.
    holes, known: masks. Pixels are filled in where `holes` is not 0, or `known` is, even if NaN.
    method, cycles: as in `label`. "auto" is exact, but is expansion for a truncated prior.
    spacing: between elements along each of ([Z,] Y, X).
    colour: whether the last axis is channels; by default, if it is a third or fourth of up to 4.
    """
    refuse_zeros(sigma=sigma, flip=flip, smoothness=smoothness, truncation=truncation)
    values = numbers(image, "image")
    noisy = image_of(values, "image", colour=colour, spacing=spacing)
    shape = values.shape[: noisy.dimensions]
    model = hpgc_denoiser(
        noise=noise,
        sigma=sigma,
        flip=flip,
        prior=prior,
        smoothness=smoothness,
        truncation=truncation,
        neighbours=neighbours,
        levels=levels,
        holes=view(holes, "holes", shape),
        known=view(known, "known", shape),
        method=method,
        cycles=cycles,
    )
    clean, result = np.empty(values.shape, values.dtype), hpgc_denoised()
    with Run(options) as run:
        _denoise(noisy, model, run.options, clean.ctypes.data, result)
    return Denoised(clean.astype(np.asarray(image).dtype, copy=False), **result.unpack())
