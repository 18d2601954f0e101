"""elia and oterm, each in its own environment, on a chat of 1,000 messages.

They are pointed at a loopback mock, which is also their proxy, with update checks off.
"""

import json
import sqlite3
import subprocess
import venv
from contextlib import closing
from pathlib import Path

from benchmarks.long_stories import LINES, NEWEST
from tests.support.terminal import Terminal

MESSAGES = 1000
PACKAGES = {"elia": "elia-chat==1.10.0", "oterm": "oterm==0.26.1"}
_CHAT = [
    (
        "assistant" if n % 2 else "user",
        f"{LINES[n % 5]} {LINES[n % 3]} {NEWEST * (n == MESSAGES - 1)}",
    )
    for n in range(MESSAGES)
]
_OTERM = """
from oterm.app.oterm import OTerm
OTerm.perform_checks = lambda self: None
from oterm.cli.oterm import cli
cli()
"""


def _python(folder: Path, name: str) -> Path:
    if not (folder / name / "bin" / name).exists():
        venv.create(folder / name, with_pip=True)
        subprocess.run([folder / name / "bin/pip", "install", "-q", PACKAGES[name]], check=True)
    return folder / name / "bin/python"


def _environment(home: Path, url: str) -> dict[str, str]:
    mock = url.removesuffix("/v1")
    folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "OTERM_DATA_DIR"), str(home))
    addresses = dict.fromkeys(
        ("OLLAMA_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), mock
    )
    return folders | addresses | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def _prepare(python: Path, code: str, env: dict[str, str]) -> None:
    with Terminal([python, "-c", code], env=env) as terminal:
        assert terminal.exit_status(120) == 0, terminal.text()


def start_elia(folder: Path, home: Path, url: str) -> Terminal:
    python, env = _python(folder, "elia"), _environment(home, url)
    (home / "elia").mkdir(parents=True)
    settings = 'default_model = "tiny"\n[[models]]\nid = "tiny"\nname = "openai/tiny"\n'
    (home / "elia/config.toml").write_text(f'{settings}api_base = "{url}"\n')
    _prepare(python, "import elia_chat.__main__ as m; m.create_db_if_not_exists()", env)
    with closing(sqlite3.connect(home / "elia/elia.sqlite")) as database, database:
        database.execute(
            "INSERT INTO chat (id, model, title, archived) VALUES (1, 'tiny', 'Long', 0)"
        )
        database.executemany(
            "INSERT INTO message (chat_id, role, content, meta, model)"
            " VALUES (1, ?, ?, '{}', 'tiny')",
            [("system", "A chat."), *_CHAT],
        )
    terminal = Terminal([python.with_name("elia")], env=env)
    terminal.seconds_until("Long")
    terminal.send("down")  # It opens on a list of chats.
    terminal.idle(0.2)
    terminal.send("enter")
    return terminal


def start_oterm(folder: Path, home: Path, url: str) -> Terminal:
    python, env = _python(folder, "oterm"), _environment(home, url)
    home.mkdir(parents=True)
    (home / "config.json").write_text(json.dumps({"splash-screen": False}))
    _prepare(
        python, "import asyncio, oterm.store.store as s; asyncio.run(s.Store.get_store())", env
    )
    with closing(sqlite3.connect(home / "store.db")) as database, database:
        database.execute("INSERT INTO chat (id, name, model) VALUES (1, 'Long', 'tiny')")
        database.executemany("INSERT INTO message (chat_id, author, text) VALUES (1, ?, ?)", _CHAT)
    return Terminal([python, "-c", _OTERM], env=env)
