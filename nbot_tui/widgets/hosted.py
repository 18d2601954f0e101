"""What every widget and screen of ours reaches through the app."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.message_pump import MessagePump

if TYPE_CHECKING:
    from nbot.session.session import Session
    from nbot.story.state import StoryState
    from nbot_tui.app import NbotApp
    from nbot_tui.director import Director
    from nbot_tui.look import Look


class Hosted:
    @property
    def host(self) -> NbotApp:
        return cast("NbotApp", cast(MessagePump, self).app)

    @property
    def look(self) -> Look:
        return self.host.look

    @property
    def director(self) -> Director:
        return self.host.director

    @property
    def session(self) -> Session:
        return self.host.desk.session

    @property
    def state(self) -> StoryState:
        return self.session.state


def quoted(who: str) -> str:
    """An id as a command's argument."""
    return f'"{who}"' if " " in who else who
