"""Characters calling on each other with @."""

from collections.abc import Mapping, Sequence
from typing import Any

from nbot.language.names import Roster, field_of, roster_from
from nbot.world.situation import Line


def called_on(replies: Sequence[Line], roster: Roster) -> dict[str, str]:
    """Those @-mentioned who have not replied, in order, each with who first called them."""
    spoken = {reply.speaker for reply in replies}
    callers: dict[str, str] = {}
    for reply in replies:
        for who in roster.mentioned(reply.text):
            if who not in spoken:
                callers.setdefault(who, reply.speaker)
    return callers


def collect_mentions_from_round(
    round_responses: Sequence[Mapping[str, Any]],
    character_ids: Sequence[str],
    character_profiles: Mapping[str, Any] | None = None,
) -> list[str]:
    roster = roster_from(character_ids, character_profiles)
    replies = [
        Line(roster.find(field_of(each, "sender") or "") or "", field_of(each, "content") or "")
        for each in round_responses
    ]
    return list(called_on(replies, roster))
