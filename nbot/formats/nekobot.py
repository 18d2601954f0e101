"""NekoBot's `groups.json` as a starting set-up."""

from collections.abc import Mapping, Sequence

from nbot.cast.characters import Character
from nbot.formats.scenes import language_of
from nbot.group.models import DIMENSIONS, GroupConversation
from nbot.inputs.validation import validated
from nbot.language.errors import refuse, unknown
from nbot.language.names import USER, roster_of
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold
from nbot.story.config import StoryConfig
from nbot.story.scene import Scene


def scene_from_groups(
    groups: Mapping[str, GroupConversation],
    wanted: str,
    cards: list[Character],
    notices: list[Phrase],
) -> Scene:
    """Members take their cards out of `cards`, by id or name. The file holds no cards itself."""
    group = _chosen(list(groups.values()), wanted)
    if len(groups) > 1 and not wanted:
        notices.append(say("file.first_group", name=group.name, count=len(groups)))
    cast = []
    for who in dict.fromkeys(group.character_ids):
        match = roster_of(tuple(card.named for card in cards)).find(who)
        card = next((card for card in cards if card.id == match), None)
        if card:
            cards.remove(card)
        else:
            notices.append(say("file.placeholder", name=who))
        cast.append(
            validated(Character, (card.model_dump() if card else {"name": who}) | {"id": who})
        )
    people = {*group.character_ids, USER}
    relations = [
        {
            "between": (each.char_a, each.char_b),
            **{name: getattr(each, name) for name in DIMENSIONS},
        }
        for each in group.relations.values()
        if {each.char_a, each.char_b} <= people and each.char_a != each.char_b
    ]
    scene = {
        "title": group.name,
        "language": language_of(cast, group.name * 3),
        "narrator": group.narrator_id if group.narrator_id in group.character_ids else None,
        "config": StoryConfig.from_stored(group.config.to_dict()),
        "cast": cast,
        "relations": relations,
    }
    return validated(Scene, scene)


def _chosen(groups: Sequence[GroupConversation], wanted: str) -> GroupConversation:
    if not groups:
        raise refuse("file.not_groups")
    for group in groups:
        if not wanted or fold(wanted) in (fold(group.name), fold(group.group_id)):
            return group
    raise unknown("noun.group", wanted, [group.name for group in groups])
