"""Every slash command that needs only a session, in the order that help lists them."""

from nbot.session.commands import adjusting, directing, explaining, remembering, rewinding

COMMANDS = [
    *directing.COMMANDS,
    *adjusting.COMMANDS,
    *rewinding.COMMANDS,
    *remembering.COMMANDS,
    *explaining.COMMANDS,
]
