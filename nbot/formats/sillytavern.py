"""SillyTavern's chats and group files, read into plain records."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any, Literal, NamedTuple

from nbot.formats import loose
from nbot.inputs.files import parse_json
from nbot.language.clock import EARLIEST, LATEST
from nbot.language.errors import refuse

RowKind = Literal["user", "character", "narrator", "comment", "system"]
_STRATEGIES = {0: "natural", 1: "round_robin", 2: "mention", 3: "random"}
_STAMP = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?\d+ms)?")
_WRITTEN_DATES = ("%B %d, %Y %I:%M%p", "%B %d, %Y %I:%M %p", "%b %d, %Y %I:%M%p", "%B %d, %Y %H:%M")


class Row(NamedTuple):
    kind: RowKind
    name: str
    avatar: str
    versions: list[str]
    chosen: int
    hidden: bool
    date: Any
    ours: dict[str, Any]
    """What nbot's own export added under `extra.nbot`."""


class Chat(NamedTuple):
    header: dict[str, Any]
    rows: list[Row]

    @property
    def ours(self) -> dict[str, Any]:
        return loose.table(loose.table(self.header.get("chat_metadata")).get("nbot"))


class Group(NamedTuple):
    name: str
    members: list[str]
    """The file names of their cards."""
    muted: list[str]
    strategy: str
    chats: list[str]


def starts_chat(first_line: Any) -> bool:
    keys = loose.table(first_line).keys()
    return "members" not in keys and bool({"mes", "chat_metadata", "user_name"} & keys)


def chat_from(text: str) -> Chat:
    header: dict[str, Any] = {}
    rows: list[Row] = []
    for number, document in _lines(text):
        if isinstance(document, dict) and "mes" in document:
            rows.append(_row(document))
        elif isinstance(document, dict) and not rows and not header:
            header = document
        else:
            raise refuse("file.bad_chat_row", line=number)
    return Chat(header, rows)


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    # Not splitlines(): a message may hold U+2028.
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield number, parse_json(line, number)


def _row(row: dict[str, Any]) -> Row:
    extra = loose.table(row.get("extra"))
    hidden, labelled = loose.switch(row.get("is_system")), loose.text(extra.get("type"))
    name = loose.text(row.get("name"))
    kind: RowKind = "user" if loose.switch(row.get("is_user")) else "character"
    if labelled in ("narrator", "comment"):
        kind = "narrator" if labelled == "narrator" else "comment"
    elif labelled == "group" or (hidden and name == "SillyTavern System"):
        kind = "system"
    swipes = row.get("swipes")
    versions = list(map(loose.text, swipes)) if isinstance(swipes, list) and swipes else [""]
    chosen = min(max(0, int(loose.number(row.get("swipe_id"), 0))), len(versions) - 1)
    versions[chosen] = loose.text(row["mes"])  # An edit changes `mes` and may leave the swipe.
    avatar = loose.text(row.get("original_avatar"))
    ours = loose.table(extra.get("nbot"))
    return Row(kind, name, avatar, versions, chosen, hidden, row.get("send_date"), ours)


def group_from(document: dict[str, Any]) -> Group:
    strategy = int(loose.number(document.get("activation_strategy"), 0))
    return Group(
        name=loose.text(document.get("name")),
        members=loose.texts(document.get("members")),
        muted=loose.texts(document.get("disabled_members")),
        strategy=_STRATEGIES.get(strategy, "natural"),
        chats=loose.texts(document.get("chats")) + loose.texts(document.get("chat_id")),
    )


def parse_date(date: Any, utc_offset: int) -> int | None:
    """Any of SillyTavern's six spellings. Those with no zone take `utc_offset`."""
    written = " ".join(loose.text(date).split())
    time = loose.number(written, float("inf")) / 1000
    if moment := _moment(written):
        zone = moment.tzinfo or timezone(timedelta(seconds=utc_offset))
        time = moment.replace(tzinfo=zone).timestamp()
    return int(time) if EARLIEST <= time <= LATEST else None


def _moment(written: str) -> datetime | None:
    if written.isdigit():
        return None
    with suppress(ValueError):
        if stamp := _STAMP.fullmatch(written):
            return datetime(*map(int, stamp.groups()))  # type: ignore[arg-type]
        return datetime.fromisoformat(written.upper())
    for pattern in _WRITTEN_DATES:
        with suppress(ValueError):
            return datetime.strptime(written, pattern)
    return None
