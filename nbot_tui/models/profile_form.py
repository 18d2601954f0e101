"""One model profile: its server, its model and its sampling."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from nbot.inputs.files import parse_json
from nbot.inputs.validation import validated
from nbot.language.errors import located, refuse
from nbot.language.phrases import say, verbatim
from nbot.models.probe import list_models, try_model
from nbot.models.profile import ModelProfile
from nbot_tui.frame.form import SWITCH, Field, Form, Values
from nbot_tui.frame.menu import Menu, MenuItem

_LINES = ("base_url", "model", "api_key_env", "temperature", "top_p", "max_tokens")
_EXAMPLES = {"base_url": "http://localhost:8080/v1", "api_key_env": "NBOT_API_KEY"}


class ProfileForm(Form):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+l", "list_models", "key.list_models"),
        Binding("ctrl+t", "test", "key.test"),
    ]

    def __init__(
        self, name: str, old: ModelProfile, keep: Callable[[str, ModelProfile], Awaitable[None]]
    ) -> None:
        layouts = {each: say(f"form.layout_{each}") for each in ("shared", "speaker_first")}
        fields = [
            Field("profile_name", name),
            *(Field(each, getattr(old, each), example=_EXAMPLES.get(each, "")) for each in _LINES),
            Field("extra", json.dumps(old.extra) if old.extra else "", example='{"min_p": 0.05}'),
            Field("layout", old.layout, layouts),
            Field("wait_for_think_end", old.wait_for_think_end, SWITCH),
            Field("review", old.review, SWITCH),
        ]
        super().__init__(
            say("key.model"), fields, lambda values: keep(values["profile_name"], self._profile())
        )
        self._old = old

    def _profile(self) -> ModelProfile:
        values: Values = self.values
        del values["profile_name"]
        with located("extra"):
            values["extra"] = parse_json(values["extra"] or "{}")
        values |= {name: values[name] or None for name in ("temperature", "top_p", "max_tokens")}
        if self._old.responder == "openai" and not values["base_url"]:
            raise refuse("form.needs_address")
        return validated(ModelProfile, self._old.model_dump() | values)

    def on_mount(self) -> None:
        if self._old.base_url and not self._old.model:
            self.action_list_models()

    def action_list_models(self) -> None:
        self.run_worker(self.attempt(self._list_models), exclusive=True)

    async def _list_models(self) -> None:
        self.tell(say("app.contacting", url=(profile := self._profile()).base_url))
        models = await list_models(profile)
        self.tell(
            say("app.models_found", count=len(models)) if models else say("model.none_loaded")
        )
        if len(models) == 1:
            self._use_model(models[0])
        elif models and self.app.screen is self:
            items = [
                MenuItem(
                    verbatim(each), partial(self._use_model, each), None, each == profile.model
                )
                for each in models
            ]
            self.app.push_screen(Menu(say("form.model"), items))

    def _use_model(self, model: str) -> None:
        entry = self.entries["model"]
        assert isinstance(entry, Input)
        entry.value = model

    def action_test(self) -> None:
        async def test() -> None:
            self.tell(say("app.contacting", url=(profile := self._profile()).base_url))
            self.tell(await try_model(profile))

        self.run_worker(self.attempt(test), exclusive=True)
