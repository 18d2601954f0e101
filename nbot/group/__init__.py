"""Groups, their relations, and who speaks next."""

from nbot.group.manager import GroupManager
from nbot.group.models import GroupConfig, GroupConversation, InterCharacterRelation
from nbot.group.narrator import NarratorCharacter
from nbot.group.scheduler import SpeakerScheduler

__all__ = [
    "GroupConfig",
    "GroupConversation",
    "GroupManager",
    "InterCharacterRelation",
    "NarratorCharacter",
    "SpeakerScheduler",
]
