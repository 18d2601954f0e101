"""A writer's draft: a Fountain screenplay, or plain `NAME: line` text.

Fountain's own rule is that a character's cue is in capitals. Drafts are less careful, and are
also written in scripts that have no capitals, so a short line above a speech is a cue too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from nbot.language.errors import refuse
from nbot.language.text import clean, fold, is_unspaced, one_line

LONGEST_NAME, MOST_WORDS, LONGEST_TITLE = 40, 5, 60
_MARGINALIA = ("note", "notes", "todo", "fixme", "nb", "n.b.", "备注", "注")
_TITLE_KEY = re.compile(
    r"(title|credit|authors?|source|(?:draft )?date|contact|copyright|notes|revision|标题|作者)"
    r"\s*[:：](.*)",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?:[Ww]ritten )?(?:by|By|BY)(?: [A-Z][^,!?]{0,60}\w)?")
_SLUGLINE = re.compile(r"(?:int|ext|est|int\.?/ext|i/e)[. ]|\.[^.\s]|[内外]景", re.IGNORECASE)
_DIVISION = re.compile(
    r"#|(?:act|scene|chapter) (?:\d+|[ivxl]+|one|two|three|four|five)\b|第.{1,4}[幕场場章]",
    re.IGNORECASE,
)
_TRANSITION = re.compile(r">(?!.*<$)|[A-Z ]+ TO:$|FADE (?:IN|OUT)[.:]?$|={3,}$|[-*_]{3,}$")
_COMMENT = re.compile(r"(/\*|\[\[)")
_EXTENSION = re.compile(r"[(（][^()（）]*[)）]")
_IS_NO_ACTION = re.compile(r"\W*(?:v\W*o|o\W*[sc]|cont\W*d|continued|more)\W*$", re.IGNORECASE)
_LABELLED = re.compile(r"[*_]{0,2}([^:：]{1,80}?)[*_]{0,2}\s*[:：](?:\*\*|__)?\s*(.*)")
_BRACKETED = re.compile(r"[(（\[【](.*)[)）\]】]")
_TOGETHER = re.compile(r" and | ?& ?|[、和与]", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r"[!?;,\"“”。！？，；「\[/]")


class Passage(NamedTuple):
    kind: Literal["heading", "action", "speech", "unread"]
    text: str
    name: str = ""
    line: int = 0


class Draft(NamedTuple):
    title: str
    passages: list[Passage]
    """Each speaker has one spelling."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self.passages if each.kind == "speech"))

    @property
    def unread(self) -> list[Passage]:
        return [each for each in self.passages if each.kind == "unread"]


Lines = list[tuple[int, str]]


def draft_from(text: str) -> Draft:
    """Whichever form finds more speeches is the one that it is in."""
    lines = [(number, line.strip()) for number, line in enumerate(clean(text).split("\n"), start=1)]
    title, body = _title_and_body(lines)
    shown = _without_comments(body)
    passages = max(list(_fountain(shown)), list(_labelled(shown)), key=_speeches)
    if not _speeches(passages):
        raise refuse("draft.no_speakers")
    first = passages[0]
    looks_like_a_title = (
        first.kind == "action" and _is_a_name(first.text) and first.text[-1] not in ".…"
    )
    if not title and (
        (first.kind == "unread" and len(first.text) <= LONGEST_TITLE) or looks_like_a_title
    ):
        title = passages.pop(0).text
    return Draft(one_line(title.strip("*_# "), 200), _with_one_spelling(_apart(passages)))


def _apart(passages: list[Passage]) -> list[Passage]:
    """A speech of "ANN AND BOB" is one of each, if both also speak alone."""
    names = {fold(each.name) for each in passages if each.name}
    found = []
    for passage in passages:
        parts = _TOGETHER.split(passage.name)
        is_joint = all(fold(part) in names for part in parts)
        found += [passage._replace(name=part) for part in parts] if is_joint else [passage]
    return found


def _speeches(passages: list[Passage]) -> int:
    return sum(each.kind == "speech" for each in passages)


def _title_and_body(lines: Lines) -> tuple[str, Lines]:
    start = next((place for place, (_, line) in enumerate(lines) if line), 0)
    end = next((place for place in range(start, len(lines)) if not lines[place][1]), len(lines))
    first, *rest = [line for _, line in lines[start:end]] or [""]
    labels = Counter(fold(re.split("[:：]", line[:80])[0]) for _, line in lines)
    if rest and _BYLINE.fullmatch(rest[0]) and labels[fold(first)] == 1:
        return first, lines[end:]
    title, is_waiting = "", False
    for place in range(start, end):
        line = lines[place][1]
        key = _TITLE_KEY.fullmatch(line)
        if key and labels[fold(key[1])] == 1:  # A character may be called Author.
            is_waiting = fold(key[1]) in ("title", "标题")
            line = key[2].strip()
        elif place == start or _LABELLED.match(line):  # The speeches follow with no blank line.
            return title, lines[place:]
        if is_waiting and line:
            title, is_waiting = line, False
    return title, lines[end:]


def _without_comments(lines: Lines) -> Lines:
    """Fountain's boneyard and notes. One that is never closed is ordinary text."""
    text = "\n".join(line for _, line in lines)
    kept, position = [], 0
    last_closing = {"/*": text.rfind("*/"), "[[": text.rfind("]]")}
    for opening in _COMMENT.finditer(text):
        if position <= opening.start() and opening.end() <= last_closing[opening[0]]:
            end = text.index("*/" if opening[0] == "/*" else "]]", opening.end()) + 2
            kept += [
                text[position : opening.start()],
                "\x01\n" * text.count("\n", opening.start(), end),
                "\x01",
            ]
            position = end
    shown = "".join([*kept, text[position:]]).split("\n")
    numbered = zip((number for number, _ in lines), shown, strict=False)
    return [
        (n, line.replace("\x01", "").strip())
        for n, line in numbered
        if not line or line.strip("\x01 ")
    ]


def _blocks(lines: Lines) -> Iterator[Lines]:
    block: Lines = []
    for number, line in [*lines, (0, "")]:
        if line:
            block.append((number, line))
        elif block:
            yield block
            block = []


def _fountain(lines: Lines) -> Iterator[Passage]:
    cues = [_cue(block[0][1]) for block in _blocks(lines) if block[1:]]
    uses = Counter(map(fold, cues))
    is_careful = 2 * sum(map(str.isupper, cues)) > sum(map(bool, cues))
    for block in _blocks(lines):
        while block and (_SLUGLINE.match(block[0][1]) or block[0][1][0] in "#="):
            number, line = block.pop(0)
            if line[0] not in "#=":
                yield Passage(
                    "heading", _literal(re.sub(r"^\.|\s*#[\w.-]+#$", "", line)), line=number
                )
        if not block or (not block[1:] and _TRANSITION.match(block[0][1])):
            continue
        (number, first), *rest = block
        name = _cue(first) if rest else ""
        # Among cues in capitals, "The door opens" starts a piece of action.
        is_action = is_careful and uses[fold(name)] == 1 and first[0] != "@"
        if name and not (
            is_action and name.isascii() and not name.isupper() and not name.istitle()
        ):
            yield Passage("speech", " ".join(_spoken(line) for _, line in rest), name, number)
        elif not rest and _DIVISION.match(first):
            yield Passage("heading", first, line=number)
        else:
            text = " ".join(_literal(line.lstrip("!>~").rstrip("<")) for _, line in block)
            is_a_lone_cue = not rest and first[0] == "@"
            yield Passage("unread" if is_a_lone_cue else "action", text, line=number)


def _cue(line: str) -> str:
    name = _literal(_EXTENSION.sub("", line.removesuffix("^")).removeprefix("@"))
    if line[0] == "@":
        return name
    if line[0] in "!>~(（" or _LABELLED.match(line) or not _is_a_name(name):
        return ""
    return name if name.isupper() or not name.endswith(".") else ""


def _is_a_name(name: str) -> bool:
    longest = LONGEST_NAME // 4 if is_unspaced(name) else LONGEST_NAME
    is_short = len(name) <= longest and len(name.split()) <= MOST_WORDS
    return is_short and any(map(str.isalpha, name)) and not _NOT_IN_A_NAME.search(name)


def _literal(text: str) -> str:
    return re.sub(r"\\([*_])", r"\1", text.replace("\u200b", "")).strip()


def _spoken(line: str) -> str:
    aside = re.fullmatch(r"[(（]([^()（）]*)[)）]", line)
    return f"*{_literal(aside[1])}*" if aside else _literal(line.removeprefix("~"))


def _labelled(lines: Lines) -> Iterator[Passage]:
    labels = {n: found for n, line in lines if (found := _LABELLED.match(line))}
    names = {n: _EXTENSION.sub("", found[1]).strip() for n, found in labels.items()}
    uses = Counter(map(fold, names.values()))
    for block in _blocks(lines):
        speech: list[Passage] = []
        for number, line in block:
            name = names.get(number, "")
            # A wrapped line may hold a colon, as in "and so he said: no".
            breaks_a_sentence = bool(speech) and speech[-1].text[-1:].isalpha()
            is_doubtful = (
                uses[fold(name)] == 1
                and name.islower()
                and (breaks_a_sentence or name.count(" ") > 2)
            )
            is_doubtful |= fold(name) in _MARGINALIA
            if _SLUGLINE.match(line) or (_DIVISION.match(line) and uses[fold(name)] < 3):
                passage = Passage("heading", line.lstrip("#. "), line=number)
            elif _TRANSITION.match(line) and line[0] != ">":
                continue
            elif _is_a_name(name) and not is_doubtful and not labels[number][2].startswith("//"):
                passage = Passage("speech", _with_manner(*labels[number].groups()), name, number)
            elif direction := _BRACKETED.fullmatch(line):
                passage = Passage("action", direction[1], line=number)
            elif speech and fold(name) not in _MARGINALIA:
                speech.append(Passage("speech", line))
                continue
            else:
                passage = Passage("unread", line, line=number)
            yield from _joined(speech)
            speech = [passage] if passage.kind == "speech" else []
            yield from () if speech else [passage]
        yield from _joined(speech)


def _with_manner(label: str, text: str) -> str:
    manners = (each.strip(" ()（）") for each in _EXTENSION.findall(label))
    return " ".join(
        [*(f"*{each}*" for each in manners if each and not _IS_NO_ACTION.match(each)), text]
    )


def _joined(speech: list[Passage]) -> Iterator[Passage]:
    if speech:
        first, text = speech[0], " ".join(each.text for each in speech).strip()
        yield (
            first._replace(text=text)
            if text
            else Passage("unread", f"{first.name}:", line=first.line)
        )


def _with_one_spelling(passages: list[Passage]) -> list[Passage]:
    def key(name: str) -> str:
        return " ".join(fold(name).replace(".", " ").split())

    spellings: dict[str, str] = {}
    for name in dict.fromkeys(each.name for each in passages if each.name):
        if not name.isupper() and not name.islower():
            spellings[key(name)] = one_line(name)
        spellings.setdefault(
            key(name), one_line(name).title().replace("'S", "'s").replace("’S", "’s")
        )
    return [
        each._replace(name=spellings[key(each.name)]) if each.name else each for each in passages
    ]
