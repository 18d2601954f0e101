"""What a session does while the user reads and types."""

from contextlib import aclosing, suppress

from nbot.language.errors import NbotError
from nbot.models.model import Loading, Reading
from nbot.session.controls import Controls
from nbot.session.outlook import outlook
from nbot.story.nodes import Annotation


class Idling:
    """A local model reads what is known of the next prompt. Then a model reviews and sums up."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self.status: Loading | Reading | None = None

    def start(self) -> None:
        """The next turn cancels it. Only a person's session has time to spare, not a script's."""
        self._controls.writer.cancel_jobs()
        if self._controls.voices.has_model:
            self._controls.writer.start(self._work)

    async def _work(self) -> None:
        await self._read_ahead()
        await self._controls.reviews.work()
        if summary := await self._summary():
            await self._controls.writer.keep(summary)
            await self._read_ahead()

    async def _summary(self) -> Annotation | None:
        controls, voice = self._controls, self._controls.voices.default
        if not voice.profile.summaries or not (responder := voice.with_model):
            return None
        stage = controls.briefing.runtime.stage(controls.clock.now(), voice.sizing.size)
        try:
            return await controls.briefing.chronicle.summarise(stage, responder.model.ask)
        except NbotError:  # Picked lines serve meanwhile.
            return None

    async def _read_ahead(self) -> None:
        controls = self._controls
        likeliest = next((each.speaker for each in outlook(controls.story, "…")), None)
        if not likeliest:
            return
        voice = controls.voices.of(likeliest, controls.state.roster)
        try:
            with suppress(NbotError):  # Nobody asked for this, and the next reply will say it.
                if not (responder := voice.with_model) or not await responder.model.reads_ahead():
                    return
                request = await controls.next_request(likeliest)
                async with aclosing(responder.get_ready(request)) as loading:
                    async for chunk in loading:
                        self.status = chunk if isinstance(chunk, Loading) else None
                if voice.sizing.layout == "shared":
                    request = await controls.next_request(likeliest)  # Now in the model's size.
                    async with aclosing(responder.read_ahead(request)) as reading:
                        async for progress in reading:
                            self.status = progress
        finally:
            self.status = None
