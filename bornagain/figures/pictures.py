"""An SVG picture as PNG or PDF."""

import io
import re

from bornagain.runtime.errors import BornAgainError

PAGE_BREAK = "\f"  # which XML forbids, so no picture holds it

_SHARPNESS = 2.0  # pixels for each of the SVG's
_LEAST_SHARPNESS = 0.75
_MOST_PIXELS = 50_000_000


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


def pdf(pages: str) -> bytes:
    """A page for each picture between `PAGE_BREAK`s, whose text can be selected."""
    import pypdf
    import vl_convert

    writer, file = pypdf.PdfWriter(), io.BytesIO()
    for page in pages.split(PAGE_BREAK):
        writer.append(io.BytesIO(vl_convert.svg_to_pdf(page)))
    writer.write(file)
    return file.getvalue()


def _size(svg: str) -> tuple[int, int]:
    found = re.search(r'width="(\d+)" height="(\d+)"', svg)
    assert found is not None
    return int(found[1]), int(found[2])
