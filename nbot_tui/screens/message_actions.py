"""What the keys do to the message chosen in the transcript."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nbot.errors import refuse
from nbot.phrases import say
from nbot.session.commands import looking, rewinding
from nbot.session.retry import retry
from nbot.story.nodes import Node
from nbot_tui.screens.form import Field, Form, Values
from nbot_tui.screens.reports import dialog_for

if TYPE_CHECKING:
    from nbot_tui.app import NbotApp


def act_on(app: NbotApp, node: Node, action: str) -> None:
    session, director, message = app.desk.session, app.director, node.message
    assert message

    async def reword(values: Values) -> None:
        if not values["text"]:
            raise refuse("form.needs_text")
        await director.perform_now(lambda: rewinding.reword(session, node.id, values["text"]))

    match action:
        case "why":
            app.push_screen(dialog_for(app, looking.explanation(node, session.state)))
        case "copy":
            app.copy_to_clipboard(message.text)
            app.story_screen.notices.tell(say("app.copied"))
        case "edit":
            app.push_screen(Form(say("key.edit"), [Field("text", message.text, "text")], reword))
        case _ if director.busy:  # By the time it ran, the message might be on another branch.
            app.story_screen.notices.tell(say("app.busy"))
        case "retry":
            director.perform(lambda: retry(session, node))
        case "back":
            director.perform(lambda: rewinding.jump(session, node.id))
        case _:
            director.perform(lambda: rewinding.flip(session, node, 1 if action == "next" else -1))
