"""A slice's raster as an image whose paleness is transparency, so that it suits any background."""

import base64
import io

import numpy as np
from PIL import Image

from bornagain.questions.slices.decisions import NOTHING, Raster

HATCH = "#E0245E"  # stands out on every class colour, in light and dark themes
PALEST, PLAIN, DEEPEST = 0.16, 0.42, 0.66  # opacities: a tie, no shading, a unanimous vote

_HATCH_PERIOD, _HATCH_WIDTH = 12, 4  # pixels


def conviction(support: np.ndarray, n_classes: int, boosted: bool) -> np.ndarray:
    """A forest's support on a scale from 0, for a tie, to 1."""
    if boosted:
        return support / max(float(support.max()), 0.01)
    return np.clip((support * n_classes - 1) / max(n_classes - 1, 1), 0, 1)


def raster_png(raster: Raster, colours: list[str], strength: np.ndarray | None = None) -> str:
    """A data URI. `strength` is each pixel's `conviction`."""
    opacity = PLAIN if strength is None else PALEST + (DEEPEST - PALEST) * strength
    return _png(_channels(colours)[raster.label], (raster.label != NOTHING) * opacity)


def hatching_png(raster: Raster) -> str:
    """A data URI of stripes over the pixels that hold a class."""
    y, x = np.indices(raster.label.shape)
    stripes = np.where((x - y) % _HATCH_PERIOD < _HATCH_WIDTH, 1.0, 0.25)
    colour = _channels([HATCH])[np.zeros_like(raster.label)]
    return _png(colour, (raster.label != NOTHING) * stripes)


def _channels(colours: list[str]) -> np.ndarray:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def _png(colour: np.ndarray, opacity: np.ndarray) -> str:
    pixels = np.dstack([colour, (255 * opacity).astype(np.uint8)])[::-1]
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
