"""Choosing who speaks for the cast. No server is contacted until the user picks it."""

from functools import partial
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from nbot.language.errors import refuse
from nbot.language.names import NARRATOR
from nbot.language.phrases import say, verbatim
from nbot.models.presets import presets
from nbot.models.probe import try_model
from nbot.models.profile import STUB, ModelProfile
from nbot_tui.frame.dialog import ListDialog
from nbot_tui.frame.menu import Menu, MenuItem
from nbot_tui.frame.presenter import fitted, plain
from nbot_tui.models.profile_form import ProfileForm


class Offer(NamedTuple):
    name: str
    profile: ModelProfile
    saved: bool


class ModelDialog(ListDialog[Offer]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit", "key.edit"),
        Binding("t", "test", "key.test"),
        Binding("a", "assign", "key.assign"),
    ]
    heading = "key.model"

    async def rows(self) -> list[tuple[Content, Offer]]:
        options = self.host.workspace.options
        saved = {STUB: ModelProfile(responder=STUB)} | options.settings.profiles
        offers = [Offer(name, profile, True) for name, profile in saved.items()]
        current = options.profile or options.responder or options.settings.profile
        in_use = next((offer for offer in offers if offer.name == current), None)
        if options.base_url:  # Given by flag, and not yet remembered.
            offers.append(in_use := Offer("server", self.session.voices.default.profile, False))
        offers += [Offer(name, profile, False) for name, profile in presets().items()]
        offers.append(Offer("server", ModelProfile(), False))
        return [(self._label(offer, offer is in_use), offer) for offer in offers]

    def _label(self, offer: Offer, in_use: bool) -> Content:
        name, profile = offer.name, offer.profile
        if profile.responder == STUB or not (offer.saved or profile.base_url):
            name = self.presenter.words("app.stub" if offer.saved else "form.other_server")
        return (
            plain("● " if in_use else "  " if offer.saved else "+ ", "$accent")
            + plain(fitted(name, 24), "bold" if offer.saved else "")
            + plain(f"{profile.model} {profile.base_url}".strip(), "$text-muted")
        )

    async def detail(self, item: Offer) -> Content:
        key = (
            "app.about_stub"
            if item.name == STUB
            else "app.about_profile"
            if item.saved
            else "app.about_preset"
        )
        speakers = self.host.workspace.options.settings.speakers
        text = self.presenter.say(key)
        if item.saved and (own := [who for who, name in speakers.items() if name == item.name]):
            text += plain("\n") + self.presenter.say("app.speaks_for", "$accent", names=own)
        return text

    async def choose(self, item: Offer) -> None:
        if item.saved:
            await self._use(item.name)
        else:
            self.action_edit()

    async def _use(self, name: str) -> None:
        await self.director.play_now(f"/model {name}")
        self.close_all()

    def action_edit(self) -> None:
        async def keep(name: str, profile: ModelProfile) -> None:
            if not name or name == STUB:
                raise refuse("form.needs_name")
            self.host.workspace.remember(
                {("profiles", name): profile.model_dump(exclude_defaults=True)}
            )
            await self._use(name)

        if (item := self.item) and item.name != STUB:
            taken = () if item.saved else self.host.workspace.options.settings.profiles
            names = (f"{item.name}-{n}" if n > 1 else item.name for n in range(1, len(taken) + 2))
            free = next(name for name in names if name not in taken)
            self.app.push_screen(ProfileForm(free, item.profile, keep))

    def action_test(self) -> None:
        async def test(profile: ModelProfile) -> None:
            self.tell(say("app.contacting", url=profile.base_url))
            self.tell(await try_model(profile))

        if (item := self.item) and item.profile.base_url:
            self.run_worker(self.attempt(partial(test, item.profile)), exclusive=True)

    def action_assign(self) -> None:
        if not (item := self.item) or not item.saved:
            return
        workspace = self.host.workspace

        async def assign(who: str) -> None:
            has_it = workspace.options.settings.speakers.get(who) == item.name
            workspace.remember({("speakers", who): None if has_it else item.name})
            await workspace.reload_voices()

        def chosen(who: str) -> None:
            self.run_worker(self.change(lambda: self.director.exclusively(lambda: assign(who))))

        items = [
            MenuItem(
                verbatim(self.state.name_of(who)),
                partial(chosen, who),
                None,
                workspace.options.settings.speakers.get(who) == item.name,
            )
            for who in (*self.state.cast, NARRATOR)
        ]
        name = say("app.stub") if item.name == STUB else item.name
        self.app.push_screen(Menu(say("app.assign_to", name=name), items))
