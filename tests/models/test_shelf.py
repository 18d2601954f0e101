"""`nbot models`, against an imitation of the hub."""

import json
import subprocess
import sys
import time

import pytest

SMALL = "Tiny-Q4_K_M.gguf"


def test_the_list_says_what_is_here_and_what_fits_and_contacts_nobody(nbot, hub, write):
    write("mine.gguf", b"GGUF")
    write("mmproj-mine.gguf", b"GGUF")
    listing = json.loads(nbot("models", "--json").out)
    assert [each["path"].rpartition("/")[2] for each in listing["installed"]] == ["mine.gguf"]
    assert [each["name"] for each in listing["offered"] if not each["fits"]] == ["qwen3-8b"]
    assert "too large for this machine" in nbot("models").out
    assert hub.contacts == 0


@pytest.mark.parametrize(
    ("typed", "name", "file"),
    [("Qwen3-4B", "qwen3-4b", SMALL), ("hf:me/Tiny-GGUF:q8_0", "tiny-q8_0", "Tiny-Q8_0.gguf")],
)
def test_a_model_is_fetched_listed_and_removed(nbot, hub, home, typed, name, file):
    assert f"nbot --local {name}" in nbot("models", "get", typed).out
    assert (home / f"models/{name}.gguf").read_bytes() == hub.files[file]
    assert json.loads(nbot("models", "--json").out)["installed"][0]["name"] == name
    assert nbot("models", "remove", typed).status == 0
    assert list((home / "models").iterdir()) == []


@pytest.mark.parametrize(("takes_ranges", "last_start"), [(True, 300_000), (False, 0)])
def test_a_download_goes_on_where_it_stopped(nbot, hub, home, takes_ranges, last_start):
    hub.sends = [100_000, 200_000, 0, 0, 0]
    assert "goes on where it stopped" in nbot("models", "get", "qwen3-4b").err
    assert json.loads(nbot("models", "--json").out)["installed"] == []
    hub.takes_ranges = takes_ranges
    assert nbot("models", "get", "qwen3-4b").status == 0
    assert hub.starts[-1] == last_start
    assert [path.read_bytes() for path in (home / "models").iterdir()] == [hub.files[SMALL]]


def test_a_killed_download_is_not_offered_and_goes_on(nbot, hub, home):
    def kill_once_something_is_written():
        while not any(path.stat().st_size for path in home.glob("models/*")):
            time.sleep(0.01)
        download.kill()
        download.wait()

    hub.sends, hub.before_breaking_off = [600_000], kill_once_something_is_written
    download = subprocess.Popen([sys.executable, "-m", "nbot_tui", "models", "get", "qwen3-4b"])
    assert download.wait(120) != 0
    assert json.loads(nbot("models", "--json").out)["installed"] == []
    assert nbot("models", "get", "qwen3-4b").status == 0
    assert hub.starts[-1] > 0
    assert [path.read_bytes() for path in (home / "models").iterdir()] == [hub.files[SMALL]]


def test_a_file_that_is_not_the_listed_one_is_not_kept(nbot, hub, home):
    hub.tampers = True
    assert "not the one that the hub lists" in nbot("models", "get", "qwen3-4b").err
    assert list((home / "models").iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["models", "get", "qwen3-4"], 'Did you mean "qwen3-4b"'),
        (["models", "get"], "Say which model"),
        (["models", "get", "hf:../x"], "not a repository"),
        (["models", "get", "hf:nobody/x"], "no open repository"),
        (["models", "get", "hf:me/x:Q2_K"], "Q4_K_M, Q8_0"),
        (["models", "remove", "../mine"], "Unknown downloaded model"),
        (["doctor", "--local", "junk.gguf"], "not a GGUF"),
        (["run", "go.txt", "--local", "qwen3-4b"], "nbot models get qwen3-4b"),
        (["run", "go.txt", "--local", "none.gguf"], "No such file"),
        (["run", "go.txt", "--local", "junk.gguf"], "not a GGUF"),
        (["run", "go.txt", "--local", "junk.gguf", "--model", "x"], "cannot be used with"),
    ],
)
def test_a_wrong_name_or_file_says_what_to_do(nbot, hub, write, arguments, message):
    write("junk.gguf", "Dear diary")
    write("go.txt", "Hello")
    status, out, err = nbot(*arguments)
    assert (status != 0, message in out + err) == (True, True), out + err


def test_with_no_runtime_the_reply_says_what_to_install(nbot, write, monkeypatch):
    monkeypatch.setattr("nbot.models.runtime.runtime_name", lambda: "")
    assert '"local" extra' in nbot("run", "--local", write("a.gguf", b"GGUF"), script="Hi").err
