"""The client against a real HTTP server on loopback."""

import json
import socket
from pathlib import Path

import pytest

from nbot.models.model import Usage
from tests.support.model_server import DONE, HANG, Answer, delta, event, refusing, saying


async def test_a_stream_as_real_servers_send_it(connect, server):
    usage = {
        "prompt_tokens": 150,
        "completion_tokens": 3,
        "prompt_tokens_details": {"cached_tokens": 7},
    }
    pieces = [
        ": comment\n\n",
        delta(),
        delta(reasoning_content="hm"),
        delta("One\u2028"),
        delta("two"),
    ]
    table = connect(
        Answer([*pieces, event({"choices": [], "usage": usage}), DONE]), extra={"min_p": 0.1}
    )
    events = await table.play("Hi")
    assert events.replies[0].text == "One\ntwo"
    assert events.of(Usage) == [Usage(150, 7, 3)]
    (body,) = server.requests
    assert (body["model"], body["min_p"], body["max_tokens"] > 0) == ("tiny", 0.1, True)
    assert None not in body.values()
    assert [message["role"] for message in body["messages"]] == ["system", "user"]


async def test_prompt_shows_exactly_what_is_sent(connect, server):
    table = connect()
    report = (await table.play("Hi", "/prompt cy")).report
    await table.play("/next cy")
    for message in server.requests[-1]["messages"]:
        assert message["content"] in report


@pytest.mark.parametrize(
    ("answer", "notice", "attempts"),
    [
        (refusing(401), "refused the key", 1),
        (refusing(402), "out of credit", 1),
        (refusing(404), "no such model", 1),
        (refusing(429, headers={"Retry-After": "0"}), "limiting requests", 3),
        (refusing(429, headers={"Retry-After": "600"}), "wait of 600 s", 1),
        (refusing(503), "still loading", 3),
        (refusing(400, "context length exceeded"), "context", None),
        (Answer([": alive\n\n", HANG]), "stalled", 1),
        (Answer([delta()]), "cut off", 3),
        (saying(), "empty", 1),
        (saying("<think>and so"), "thinking", 1),
        (Answer([event({"error": {"message": "model crashed"}})]), "model crashed", 3),
        (Answer(["<html>"], headers={}), "OpenAI-compatible", 1),
    ],
)
async def test_each_fault_has_its_notice_keeps_the_line_and_can_be_retried(
    connect, server, answer, notice, attempts
):
    table = connect(first_token_timeout=1)
    server.otherwise = lambda _: answer
    assert notice in (await table.play("Hi")).failures
    assert len(server.requests) == attempts if attempts else len(server.requests) <= 5
    assert await table.texts() == ["Hi"]
    server.otherwise = lambda _: saying("Back.")
    await connect().play("/retry")
    assert await table.texts() == ["Hi", "Back."]


async def test_a_refused_connection_names_the_address(connect):
    with socket.socket() as ours:  # Bound and not listening, so nobody else can have the port.
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        assert f"Could not connect to {url}" in (await connect(base_url=url).play("Hi")).failures


async def test_retry_after_is_waited_for_and_told(connect):
    table = connect(refusing(429, headers={"Retry-After": "0.2"}))
    events = await table.play("Hi")
    assert "Trying again in 0.2 s" in events.notices
    assert events.replies[0].text == "Hello there."


@pytest.mark.parametrize(("ending", "notice"), [([], "cut off"), ([HANG], "stalled")])
async def test_a_server_that_dies_mid_reply_is_not_retried_unasked(connect, server, ending, notice):
    table = connect(Answer([delta("Thank you so"), *ending]), stall_timeout=0.2)
    events = await table.play("Hi")
    assert notice in events.failures
    assert (events.replies[0].partial, len(server.requests)) == (True, 1)
    assert table.state.relation("ann", "user", "affection") == 0
    await table.play("/retry")
    assert await table.texts() == ["Hi", "Hello there."]


async def test_an_overflow_shrinks_the_prompt_and_tries_again(table, connect, server):
    await table.play("/go 40")
    overflow = refusing(400, type="exceed_context_size_error", n_ctx=700, n_prompt_tokens=1100)
    events = await connect(overflow).play("Newest")
    assert "700 tokens" in events.notices
    assert events.replies
    assert len(server.prompts[1]) < 0.7 * len(server.prompts[0])
    assert "Newest" in server.prompts[1]


async def test_a_silently_cut_prompt_gets_a_warning(connect):
    answer = Answer([delta("Hi."), event({"usage": {"prompt_tokens": 9}}), DONE])
    assert "OLLAMA_CONTEXT_LENGTH" in (await connect(answer).play("Hi")).notices


async def test_fields_that_a_server_refuses_are_changed(connect, server):
    table = connect(refusing(400, "Use max_completion_tokens"), refusing(400, "unknown: seed"))
    assert (await table.play("Hi")).replies
    assert {"max_tokens", "seed", "max_completion_tokens"} & set(server.requests[-1]) == {
        "max_completion_tokens"
    }


async def test_several_models_need_a_choice(connect, server):
    server.models = ["a", "b"]
    assert "a, b" in (await connect().play("Hi")).failures


def reviewed(**change):
    change = {"who": "Ann", "towards": "user", "dimension": "trust", "reason": "kind", **change}
    return saying(json.dumps({"changes": [change], "memory_value": 0.1}))


async def test_a_models_review_is_bounded_and_keeps_its_reason(connect):
    table = connect(saying("Hm."), reviewed(delta=90), review=True)
    assert "trust 0 → 8 (kind)" in (await table.play("Hi", "/why")).report


@pytest.mark.parametrize("answer", [saying("Sure!"), reviewed(delta=1, who="Zed"), refusing(500)])
async def test_the_rules_take_over_when_a_review_fails(connect, answer):
    table = connect(saying("Thank you."), answer, review=True)
    assert "rules were used" in (await table.play("Hi")).notices
    assert table.state.relation("ann", "user", "affection") == 3


def test_a_key_is_sent_and_never_shown_or_saved(nbot, server, monkeypatch):
    monkeypatch.setenv("NBOT_API_KEY", key := "sk-very-secret")
    server.answers = [refusing(401, f"Incorrect key {key}")]
    result = nbot(
        "run", "--base-url", server.url, "--save", "s.nbot", "--json", script="Hi\n/retry"
    )
    assert (result.status, server.keys[0]) == (1, f"Bearer {key}")
    assert key not in result.out + result.err
    assert key.encode() not in Path("s.nbot").read_bytes()
    assert server.url.encode() not in Path("s.nbot").read_bytes()


def test_a_profiles_key_never_goes_to_an_address_given_by_flag(nbot, server, write, monkeypatch):
    monkeypatch.setenv("MINE", "secret")
    profile = f'[profiles.p]\nbase_url = "{server.url}/other"\napi_key_env = "MINE"'
    write("home/config.toml", f'profile = "p"\n{profile}')
    assert nbot("run", "--base-url", server.url, script="/next tom").status == 0
    assert server.keys == [None]


def test_a_character_and_the_narrator_may_have_profiles_of_their_own(nbot, server, write):
    profiles = [f'[profiles.{n}]\nbase_url = "{server.url}"\nmodel = "{n}"' for n in "abc"]
    write("home/config.toml", "\n".join([*profiles, '[speakers]\nTom = "b"\nnarrator = "c"']))
    assert nbot("run", "--profile", "a", script="/next mara\n/next tom\n/narrate").status == 0
    assert [body["model"] for body in server.requests] == ["a", "b", "c"]


def test_no_scene_script_or_setting_makes_run_contact_a_server(nbot, server, write):
    write("home/config.toml", f'profile = "p"\n[profiles.p]\nbase_url = "{server.url}"')
    assert nbot("run", script="/model p\nHi").status == 0
    scene = write("s.toml", f'base_url = "{server.url}"\n[[cast]]\nname = "Ann"')
    assert nbot("run", scene, script="Hi").status == 2
    assert server.contacts == 0


def test_doctor_says_whether_the_model_answers_and_how_to_fix_it(nbot, server):
    assert "tiny answered" in nbot("doctor", "--base-url", server.url).out
    server.answers = [refusing(401)]
    status, out, _ = nbot("doctor", "--base-url", server.url)
    assert (status, "NBOT_API_KEY is not set" in out) == (1, True)
