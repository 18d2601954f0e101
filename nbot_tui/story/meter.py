"""How full the next prompt is, and whether the budget is too small for the cast."""

from textual.content import Content

from nbot.language.phrases import Phrase, say
from nbot.prompt.stage import Stage
from nbot.prompt.window import tokens_of
from nbot.session.session import Session
from nbot_tui.frame.presenter import Presenter, plain

CELLS = 6


def _stage(session: Session) -> Stage:
    voice = session.voices.default
    size = None if voice.is_stub else voice.sizing.size
    return session.briefing.runtime.stage(session.story.head.time, size)


def meter(session: Session, presenter: Presenter) -> Content:
    """An estimate, made without building a prompt. `/prompt` has the exact figures."""
    stage, has_past = _stage(session), session.briefing.chronicle.start > 0
    history = min(stage.history_tokens, sum(map(tokens_of, session.story.window())))
    estimate = stage.fixed_tokens + history + (stage.summary_tokens if has_past else 0)
    used = min(stage.budget, estimate * stage.size.scale)
    filled = max(1, round(CELLS * used / stage.budget))
    style = "$warning" if budget_advice(session) else "$text-muted"
    figures = presenter.say("app.meter", style, used=used / 1000, budget=stage.budget / 1000)
    return plain("▰" * filled + "▱" * (CELLS - filled) + " ", style) + figures


def budget_advice(session: Session) -> Phrase | None:
    stage = _stage(session)
    if stage.full_cards or not stage.cast:
        return None
    voice = session.voices.default
    if not voice.is_stub and voice.with_model and not voice.sizing.size:
        return None  # The budget follows the model, which has not told its size yet.
    wanted, context = stage.budget_for_full_cards, stage.size.context
    key = "app.context_too_small" if context and context < wanted else "app.budget_too_small"
    return say(key, budget=stage.budget, wanted=wanted)
