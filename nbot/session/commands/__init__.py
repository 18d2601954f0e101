"""Every slash command that needs only a session, in the order that help lists them."""

from nbot.session.commands import (
    adjusting,
    directing,
    drafting,
    explaining,
    plotting,
    remembering,
    rewinding,
    summing_up,
)

COMMANDS = [
    *directing.COMMANDS,
    *drafting.COMMANDS,
    *adjusting.COMMANDS,
    *plotting.COMMANDS,
    *rewinding.COMMANDS,
    *remembering.COMMANDS,
    *summing_up.COMMANDS,
    *explaining.COMMANDS,
]
