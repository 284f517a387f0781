"""An SVG picture as PNG or PDF."""

import re

from bornagain.runtime.errors import BornAgainError

_SHARPNESS = 2.0  # pixels for each of the SVG's
_LEAST_SHARPNESS = 0.75
_MOST_PIXELS = 50_000_000
_MOST_POINTS = 14_400  # on a side of a page that PDF readers open


def png(svg: str) -> bytes:
    import vl_convert  # slow to import, and rarely needed

    width, height = _size(svg)
    scale = min(_SHARPNESS, (_MOST_PIXELS / (width * height)) ** 0.5)
    if scale < _LEAST_SHARPNESS:
        raise BornAgainError(
            f"The picture measures {width:,} by {height:,} pixels, which is too large for a PNG. "
            "Save it as SVG, or prune the tree."
        )
    return vl_convert.svg_to_png(svg, scale)


def pdf(svg: str) -> bytes:
    """One page of the picture's own shape, whose text can be selected."""
    import vl_convert

    width, height = _size(svg)
    shrunk = min(1.0, _MOST_POINTS / max(width, height))
    size = f'width="{width * shrunk:g}" height="{height * shrunk:g}"'
    return vl_convert.svg_to_pdf(svg.replace(f'width="{width}" height="{height}"', size, 1))


def _size(svg: str) -> tuple[int, int]:
    found = re.search(r'width="(\d+)" height="(\d+)"', svg)
    assert found is not None
    return int(found[1]), int(found[2])
