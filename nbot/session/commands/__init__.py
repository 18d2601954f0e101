"""Every slash command that needs only a session, in the order that help lists them."""

from nbot.session.commands import (
    adjusting,
    directing,
    drafting,
    explaining,
    plotting,
    remembering,
    revising,
    rewinding,
    steering,
    summing_up,
)
from nbot.session.commands.table import Command

COMMANDS = [
    *directing.COMMANDS,
    *drafting.COMMANDS,
    *adjusting.COMMANDS,
    *plotting.COMMANDS,
    *rewinding.COMMANDS,
    *revising.COMMANDS,
    *steering.COMMANDS,
    *remembering.COMMANDS,
    *summing_up.COMMANDS,
    *explaining.COMMANDS,
]
SILLYTAVERN_NAMES = {
    "regenerate": Command("retry", rewinding.retry),
    "regen": Command("retry", rewinding.retry),
    "del": Command("delete", revising.delete_newest),
    "cut": Command("delete", revising.delete),
    "sys": Command("narrate", directing.narrate),
    "cont": Command("continue", revising.lengthen),
    "imp": Command("impersonate", drafting.impersonate),
}
"""They work, and are listed nowhere."""
