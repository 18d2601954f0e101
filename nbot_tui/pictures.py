"""Corrections to the SVG that Textual makes of a screen."""

import html
import re

from rich.cells import cell_len

_TEXT = re.compile(r'textLength="([\d.]+)"([^>]*>)([^<]+)')
_WEB_FONT = re.compile(r"@font-face\s*\{.*?\}\s*", re.DOTALL)


def corrected(svg: str) -> str:
    """Rich gives a Chinese character one cell, not two, and fetches its font from the web."""

    def widened(match: re.Match[str]) -> str:
        text = html.unescape(match[3])
        return f'textLength="{float(match[1]) / len(text) * cell_len(text):g}"{match[2]}{match[3]}'

    return _TEXT.sub(widened, _WEB_FONT.sub("", svg, count=2))
