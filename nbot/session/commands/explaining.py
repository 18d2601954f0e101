"""Commands that look at the story and change nothing."""

from nbot.language.clock import elapsed_phrase
from nbot.language.errors import InputError, ReplyError, refuse
from nbot.language.names import NARRATOR
from nbot.language.phrases import Phrase, say, verbatim
from nbot.language.text import fold, one_line
from nbot.prompt.builder import build_prompt
from nbot.review.time_context import FIRST_CONTACT
from nbot.session.commands.table import Arguments, Command, cast
from nbot.session.controls import Controls
from nbot.session.events import Events, Report
from nbot.story import slots
from nbot.story.nodes import Change, Node
from nbot.story.slots import split_slot
from nbot.story.state import StoryState

SEARCH_RESULTS = 100
_BLANK = verbatim("")


async def why(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    replies = [message for message in controls.story.recent() if message.why]
    last = next(
        (m for m in reversed(replies) if m.role == "character"), replies[-1] if replies else None
    )
    if not last:
        raise refuse("entry.no_replies")
    yield explanation(await controls.story.store.node(last.node), controls.state)


def explanation(node: Node, state: StoryState) -> Report:
    """Why a line was spoken and what it did, from what was stored with it."""
    message = node.message
    assert message
    lines = [verbatim(one_line(message.text, 200)), _BLANK]
    if reason := message.why:
        rule = say(f"rule.{reason.rule}")
        lines.append(
            say(
                "report.chosen",
                name=message.name,
                rule=rule,
                odds=reason.confidence,
                detail=reason.detail,
            )
        )
        lines += [
            say("report.passed_over", name=state.name_of(who), odds=odds, reasons=phrases)
            for who, odds, phrases in reason.others
        ]
    else:
        lines.append(say("why.by_hand"))
    level = message.continuity_level or "continuous"
    elapsed = (
        say("time.first_record")
        if level == FIRST_CONTACT
        else elapsed_phrase(message.elapsed_seconds)
    )
    heard = list(map(state.name_of, message.witnesses)) or say("general.nobody")
    lines += [_BLANK, say("report.gap", level=say(f"time.level_{level}"), elapsed=elapsed)]
    lines += [say("report.heard_by", names=heard), _BLANK]
    changes = [
        change_line(change, state) for change in node.changes if slots.RELATION.covers(change.key)
    ]
    lines += changes or [say("report.no_changes")]
    lines += [say("report.memory", id=m.id, text=m.text, cause=m.cause) for m in node.memories]
    for change in node.changes:
        if slots.HINTS.covers(change.key):
            lines += [
                say("report.hint", text=say(f"prompt.hint_{hint}")) for hint in change.new or ()
            ]
    if message.raw:
        lines += [_BLANK, say("report.raw"), verbatim(message.raw)]
    return Report(say("report.why", name=message.name), lines)


def change_line(change: Change, state: StoryState) -> Phrase:
    a, b, dimension = split_slot(change.key)
    arrow = "↔" if slots.RELATION.covers(change.key) else "→"
    return say(
        "report.change",
        pair=f"{state.name_of(a)} {arrow} {state.name_of(b)}",
        dimension=say(f"relation.{dimension}"),
        old=change.old or 0,
        new=change.new or 0,
        reason=change.reason or "",
    )


async def prompt(controls: Controls, arguments: Arguments) -> Events:
    who = arguments.who(NARRATOR, last=True)
    request = await controls.next_request(who)
    try:
        built = build_prompt(request)
    except ReplyError as error:
        raise InputError(error.phrase) from None
    lines = [say("report.budget", total=built.total, reply=built.max_tokens, budget=built.budget)]
    lines += [
        say("report.section", name=say(f"section.{n}"), tokens=t) for n, t in built.tokens.items()
    ]
    if titles := [
        entry.title or ", ".join(entry.keys) or one_line(entry.content, 20)
        for entry in request.context.lore
    ]:
        lines.append(say("report.lore", titles=titles))
    left_out = [say(f"section.{name}") for name in built.left_out]
    if built.dropped_messages:
        left_out.append(say("report.older_messages", count=built.dropped_messages))
    lines.append(say("report.left_out", parts=left_out or say("general.nothing")))
    for message in built.messages:
        lines += [_BLANK, verbatim(f"--- {message['role']} ---"), verbatim(message["content"])]
    yield Report(say("report.prompt", name=request.name), lines)


async def search(controls: Controls, arguments: Arguments) -> Events:
    wanted = fold(arguments.phrase())
    nodes = await controls.story.store.search(wanted, SEARCH_RESULTS)
    lines = []
    for message in filter(None, (node.message for node in nodes)):
        start = max(0, fold(message.text).find(wanted) - 24)
        excerpt = ("…" if start else "") + one_line(message.text[start : start + 400], 120)
        lines.append(say("report.found", turn=message.turn, name=message.name, text=excerpt))
    title = say("report.search", text=one_line(wanted, 40), count=len(nodes))
    yield Report(title, lines or [say("report.not_found")], nodes)


COMMANDS = [
    Command("why", why),
    Command("prompt", prompt, (cast,)),
    Command("search", search),
]
