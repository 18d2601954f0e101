"""What a responder is given. It holds only what the speaker witnessed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nbot.character.stage import Stage
from nbot.phrases import Language
from nbot.profiles import LoreEntry
from nbot.story.nodes import Memory, Message


@dataclass(slots=True)
class TurnContext:
    """What is particular to one character at one turn."""

    real_time_context: Mapping[str, Any] = field(default_factory=dict)
    feelings: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Their own side of each relation with someone present."""
    memories: tuple[Memory, ...] = ()
    lore: tuple[LoreEntry, ...] = ()
    hints: tuple[str, ...] = ()


@dataclass(slots=True)
class ReplyRequest:
    speaker: str
    """A character's id, or `narrator`."""
    name: str
    stage: Stage
    history: list[Message]
    context: TurnContext
    present: tuple[str, ...]
    callable: tuple[str, ...] = ()
    """Those whom an @ would bring in."""
    answering: Message | None = None
    own_lines: tuple[str, ...] = ()
    private: bool = False
    trigger: str = ""
    """What called for narration."""
    arrival: str = ""
    seed: int = 0
    older_messages: int = 0
    """How many messages have left the prompt for good."""

    @property
    def language(self) -> Language:
        return self.stage.language

    @property
    def messages(self) -> list[dict[str, str]]:
        """The prompt as chat messages, within the token budget."""
        from nbot.character.prompt import build_prompt

        return build_prompt(self).messages
