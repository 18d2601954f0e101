import csv
import io
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from screenplain import types
from screenplain.parsers import fountain

from tests.support.table import scene_with

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "<script>alert(1)</script> <img src=x>",
    "Look.\n\nINT. HOUSE - DAY\n\nCUT TO:",
    "# Heading [link](x) [[note]] /* gone */",
    ".dot > arrow",
    '你好，"世界"',
]


@pytest.fixture
async def story(seat):
    table = await seat(scene_with("Ann", "<b>=Bo"))
    for text in HOSTILE:
        await table.play(f"/as <b>=Bo {text}", f"/narrate {text}")
    await table.play("/wait 2d", "/relation ann user trust 5 @SUM(1)", '/as ann *waves* "Bye."')
    return table


def tags_in(page):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(page)
    return tags


async def test_an_independent_parser_reads_each_line_as_what_it_is(story):
    paragraphs = fountain.parse(io.StringIO(await story.export("fountain"))).paragraphs
    dialogue = [p for p in paragraphs if isinstance(p, types.Dialog)]
    assert [str(p.character) for p in dialogue] == ["<B>=BO"] * len(HOSTILE) + ["ANN"]
    assert [type(p) for p in paragraphs if not isinstance(p, types.Dialog | types.Action)] == [
        types.Slug
    ]
    spoken = " ".join(str(text) for p in dialogue for _, text in p.blocks).replace("\u200b", "")
    for part in ("INT. HOUSE - DAY", "[[note]]", "gone", ".dot"):
        assert part in spoken
    assert [(aside, str(text)) for aside, text in dialogue[-1].blocks] == [
        (True, "(waves)"),
        (False, "Bye."),
    ]


async def test_the_page_holds_no_script_and_needs_nothing_else(story):
    page = await story.export("html")
    assert tags_in(page) == {"html", "meta", "title", "style", "body", "h1", "p", "b", "em"}
    assert "&lt;script&gt;alert(1)" in page


async def test_markdown_keeps_text_as_text(story):
    page = MarkdownIt().render(await story.export("md"))
    assert tags_in(page) == {"h1", "p", "strong", "em", "hr"}
    assert page.count("<h1>") == 1


async def test_a_spreadsheet_gets_a_bom_chinese_and_no_formula(story):
    messages, relations = await story.export("csv"), await story.export("relations")
    assert messages[0] == relations[0] == "\ufeff"
    texts = [row["text"] for row in csv.DictReader(io.StringIO(messages, newline=""))]
    assert texts[:-1:2] == ["'" + HOSTILE[0], *HOSTILE[1:]]
    assert "ann,user,relation,trust,0.0,5.0,'@SUM(1)" in relations


def test_export_never_writes_over_a_save_or_unasked_over_a_file(nbot):
    nbot("run", "--save", "s.nbot", script="Hi\n/export md a.md")
    assert nbot("export", "s.nbot", "-o", "s.nbot").status == 2
    assert "already exists" in nbot("run", "s.nbot", script="/export html a.md").err
    assert nbot("export", "s.nbot", "--format", "MD").out == Path("a.md").read_text("utf-8")


async def test_a_stressed_word_stays_in_its_dialogue(table):
    await table.play("/as ann *sighs* It is *not* an answer.")
    assert "@ANN\n(sighs)\nIt is *not* an answer.\n" in await table.export("fountain")


@pytest.mark.parametrize("text", ["5*3 plus 2*4", "*waves *hello", "a * b * c", "x*y and z*w"])
@pytest.mark.parametrize("form", ["md", "fountain", "html"])
@pytest.mark.parametrize("command", ["/as ann", "/narrate"])
async def test_an_asterisk_that_marks_no_action_is_exported_as_typed(table, command, form, text):
    await table.play(f"{command} {text}")
    assert text in (await table.export(form)).replace("\\*", "*")
