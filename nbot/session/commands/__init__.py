"""Every slash command that needs only a session, in the order that help lists them."""

from nbot.session.commands import adjusting, directing, looking, remembering, rewinding

COMMANDS = [
    *directing.COMMANDS,
    *adjusting.COMMANDS,
    *rewinding.COMMANDS,
    *remembering.COMMANDS,
    *looking.COMMANDS,
]
