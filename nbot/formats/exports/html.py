"""One self-contained HTML page, with no script."""

from html import escape
from pathlib import Path
from typing import TextIO

from nbot.formats.exports.passages import aside_text, passages, styled
from nbot.language.phrases import Language
from nbot.story.story import Story

_GOLDEN_ANGLE = 137
_MARKED = {"action": "<em>{}</em>", "strong": "<strong>{}</strong>"}


def page_start(title: str, language: str, css: str) -> str:
    return (
        f'<!doctype html>\n<html lang="{language}">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\';'
        " style-src 'unsafe-inline'; img-src data:\">\n"
        f"<title>{escape(title)}</title>\n<style>\n{css}</style>\n<body>\n<h1>{escape(title)}</h1>\n"
    )


async def write(story: Story, out: TextIO, _: Language) -> None:
    state = story.state
    language = state.premise.phrase_language
    css = Path(__file__).with_name("page.css").read_text("utf-8")
    out.write(page_start(state.premise.title, state.premise.language, css))
    hues: dict[str, int] = {}
    async for passage in passages(story):
        if isinstance(passage, str):
            out.write(f'<p class="direction">{escape(passage)}</p>\n')
            continue
        text = "".join(
            _MARKED.get(style, "{}").format(escape(part)) for style, part in styled(passage.text)
        )
        if passage.role == "narrator":
            out.write(f'<p class="narrator">{text}</p>\n')
            continue
        hue = hues.setdefault(passage.speaker, (210 + _GOLDEN_ANGLE * len(hues)) % 360)
        aside = escape(aside_text(passage, state, language))
        name = escape(passage.name) + (f" <small>({aside})</small>" if aside else "")
        out.write(f'<p><b style="--hue:{hue}">{name}</b>{text}</p>\n')
    out.write("</body>\n</html>\n")
