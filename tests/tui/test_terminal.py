"""The app as a process on a real terminal."""

import signal
import sys

import pytest

pytest.importorskip("termios", reason="these tests need a POSIX pseudo-terminal")

from tests.support.model_server import HANG, Answer, delta
from tests.support.table import objects
from tests.support.terminal import LEAVES_ALTERNATE_SCREEN, Terminal

NBOT = [sys.executable, "-m", "nbot_tui"]
BROKEN_WIDGET = """
from nbot_tui.cli import main
from nbot_tui.story.transcript import Transcript
Transcript.scroll_rows = lambda *_: 1 / 0
raise SystemExit(main([]))
"""


def test_chinese_appears_once_and_moves_the_cursor_four_cells():
    with Terminal(NBOT) as terminal:
        terminal.wait_for("Say something")
        terminal.send("a")
        terminal.until(lambda: "Say something" not in terminal.text())
        terminal.idle(0.3)
        terminal.text()
        start = terminal.screen.cursor.x
        terminal.send("你好")
        terminal.wait_for("a你好")
        terminal.until(lambda: terminal.text() and terminal.screen.cursor.x == start + 4)
        assert terminal.text().count("你好") == 1


def test_three_real_cards_play_ten_turns_and_resume(shared, nbot, home):
    names = ("v2_seraphina.png", "v2_darwin.json", "v3_zh_linxiaoyu.png")
    with Terminal([*NBOT, "play", *(shared / "samples/cards" / n for n in names)]) as terminal:
        terminal.wait_for("Say something")
        for number in range(10):
            terminal.send(f"Line {number}.", "enter")
        terminal.send("/narrate The end.", "enter")
        terminal.until(
            lambda: "The end." in terminal.text() and "/narrate" not in terminal.text(), 120
        )
        terminal.send("ctrl+q")
        assert terminal.exit_status() == 0
    (save,) = home.glob("saves/*.nbot*")
    rows = objects(nbot("export", save).out)
    assert (rows[-1]["turn_count"], [row.get("turn") for row in rows].count(0)) == (10, 1)
    with Terminal(NBOT) as terminal:
        terminal.wait_for("The end.")


def test_a_kill_during_a_summary_keeps_the_story_and_no_half_summary(server, nbot):
    script = "/set token_budget 1500\n/as tom My sister is called Wren.\n/go 60"
    nbot("run", "--save", "long.nbot", script=script)
    before = nbot("export", "long.nbot", "--format", "markdown").out
    server.answers = [Answer([delta("Half of a summary"), HANG])]
    with Terminal([*NBOT, "play", "long.nbot", "--base-url", server.url]) as terminal:
        terminal.until(lambda: server.requests)
        terminal.idle(0.3)
    assert "Sum it up" in server.prompts[0]
    assert nbot("export", "long.nbot", "--format", "markdown").out == before
    summary = nbot("run", "long.nbot", script="/summary").out
    assert ("Wren" in summary, "Half of" in summary) == (True, False)


@pytest.mark.parametrize("fault", ["ctrl+q", "ctrl+c", "SIGTERM", "closed terminal"])
def test_any_exit_mid_reply_is_prompt_and_keeps_the_story_and_the_draft(server, home, fault):
    server.answers = [Answer([delta("Partly said"), HANG])]
    with Terminal([*NBOT, "--base-url", server.url]) as terminal:
        terminal.wait_for("Say something")
        terminal.send("Tom, hello", "enter")
        terminal.wait_for("Partly said")
        terminal.send("my draft")
        terminal.wait_for("my draft")
        if fault == "SIGTERM":
            terminal.process.send_signal(signal.SIGTERM)
        elif fault == "closed terminal":
            terminal.hang_up()
        else:
            terminal.send(fault)
        status = terminal.exit_status()
        if fault != "closed terminal":
            assert (status, LEAVES_ALTERNATE_SCREEN in terminal.output) == (0, True)
    assert len(list(home.glob("saves/*.nbot*"))) == 1
    with Terminal(NBOT) as terminal:
        for text in ("Partly said", "cut short", "my draft"):
            terminal.wait_for(text)


def test_an_exception_in_a_widget_restores_the_terminal_and_keeps_the_draft(home):
    with Terminal([sys.executable, "-c", BROKEN_WIDGET]) as terminal:
        terminal.wait_for("Say something")
        terminal.send("my draft")
        terminal.wait_for("my draft")
        terminal.send("pageup")
        assert terminal.exit_status() == 1
        after = terminal.output.rpartition(LEAVES_ALTERNATE_SCREEN)[2]
        assert (b"had to stop" in after, b"Traceback" in after) == (True, False)
    assert "ZeroDivisionError" in (home / "saves/crash.log").read_text()
    with Terminal(NBOT) as terminal:
        terminal.wait_for("my draft")


def test_control_codes_from_a_model_or_a_paste_never_reach_the_terminal(server):
    evil = "\x1b]52;c;QQ==\x07\u202e\x00"
    server.answers = [Answer([delta(f"From{evil} afar"), HANG])]
    with Terminal([*NBOT, "--base-url", server.url]) as terminal:
        terminal.wait_for("Say something")
        terminal.paste("Tom, a\u202eb\x07c")
        terminal.send("enter")
        terminal.wait_for("afar")
        assert "Tom, abc" in terminal.text()
        for code in ("\x1b]52", "\u202e", "\x00"):
            assert code.encode() not in terminal.output


def test_no_color_draws_no_colour():
    with Terminal(NBOT, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Rain drums")
        cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
        colours = {colour for cell in cells for colour in (cell.fg, cell.bg)} - {"default"}
        assert all(colour[:2] == colour[2:4] == colour[4:] for colour in colours)


def test_keys_that_arrive_together_reach_a_form_in_order():
    with Terminal(NBOT) as terminal:
        terminal.wait_for("Say something")
        terminal.send("\x06")  # Ctrl+F
        terminal.wait_for("^S")
        terminal.send("小明 Maggie")
        terminal.wait_for("小明 Maggie")
        for key in "12":
            terminal.idle(0.2)
            terminal.send(key)
        terminal.wait_for("小明 Maggie12")
