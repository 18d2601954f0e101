"""Every slash command that needs only a session, in the order that help lists them."""

from nbot.session.commands import (
    adjusting,
    directing,
    explaining,
    remembering,
    rewinding,
    summing_up,
)

COMMANDS = [
    *directing.COMMANDS,
    *adjusting.COMMANDS,
    *rewinding.COMMANDS,
    *remembering.COMMANDS,
    *summing_up.COMMANDS,
    *explaining.COMMANDS,
]
