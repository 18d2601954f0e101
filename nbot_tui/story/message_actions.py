"""What the keys do to the message chosen in the transcript."""

from nbot.language.errors import refuse
from nbot.language.phrases import say
from nbot.session.commands import explaining, revising, rewinding
from nbot.session.retry import retry
from nbot.session.spoilers import is_hidden
from nbot.story.nodes import Node
from nbot_tui.frame.form import Field, Form, Values
from nbot_tui.frame.host import Host
from nbot_tui.story.reports import dialog_for


async def act_on(app: Host, node: Node, action: str) -> None:
    session, director, message = app.workspace.session, app.director, node.message
    assert message

    async def reword(values: Values) -> None:
        if not values["text"]:
            raise refuse("form.needs_text")
        await director.perform_now(lambda: revising.reword(session, message, values["text"]))

    match action:
        case "why":
            app.push_screen(dialog_for(app, await explaining.explanation(session, node)))
        case "copy" | "edit" if is_hidden(session, message):
            app.main_screen.tell(say("drama.hidden"))
        case "copy":
            app.copy_to_clipboard(message.text)
            app.main_screen.tell(say("app.copied"))
        case "edit":
            app.push_screen(Form(say("key.edit"), [Field("text", message.text, "text")], reword))
        case _ if director.busy:  # By the time it ran, the message might be on another branch.
            app.main_screen.tell(say("app.busy"))
        case "retry":
            director.perform(lambda: retry(session, node))
        case "back":
            director.perform(lambda: rewinding.jump(session, node.id))
        case "hide":
            director.play(f"/{'hide' if message.witnesses else 'unhide'} {message.number}")
        case "delete":
            director.play(f"/delete {message.number}")
        case "next":
            director.perform(lambda: rewinding.next_version(session, node))
        case _:
            director.perform(lambda: rewinding.flip(session, node, -1))
