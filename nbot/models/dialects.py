"""What each kind of server offers, and needs, beyond OpenAI's protocol."""

import re
from typing import Any

from nbot.models.model import Messages
from nbot.models.server import Server
from nbot.models.server_faults import Overflow, count

DRY_SAMPLER = {
    "dry_multiplier": 0.8,
    "dry_base": 1.75,
    "dry_allowed_length": 2,
}
"""It makes a token less likely the longer the run that it would copy from the prompt."""
_CONTEXT_FIELDS = ("loaded_context_length", "max_model_len", "context_length", "context_window")


class Dialect:
    """Any server, of which nothing is known but what it lists."""

    def __init__(self, server: Server, model: str, context: int | None = None) -> None:
        self.server, self.model, self.context = server, model, context
        self.defaults: dict[str, Any] = {}
        """Fields for every request, unless the profile gives them."""

    async def load(self) -> None:
        """Have the server load the model, if it must before it can tell the context size."""

    async def count_tokens(self, text: str) -> int | None:
        return None

    async def check_fits(self, messages: Messages, max_tokens: int) -> None:
        """Raise `Overflow` where the server itself would cut the prompt without a word."""

    def slot_fields(self, *, in_story: bool) -> dict[str, Any]:
        """Fields that keep the story's prompt in the server's cache."""
        return {}

    def quoting_fields(self) -> dict[str, Any]:
        """Fields for an answer that has to repeat words, which DRY would make it misspell."""
        return {"dry_multiplier": 0} if "dry_multiplier" in self.defaults else {}


class LlamaCpp(Dialect):
    def __init__(
        self, server: Server, model: str, props: dict[str, Any], listed: int | None
    ) -> None:
        settings = _table(props.get("default_generation_settings"))
        super().__init__(server, model, count(settings.get("n_ctx")) or listed)
        self._slots = count(props.get("total_slots")) or 1
        self.defaults = {
            "return_progress": True,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        if not _table(settings.get("params")).get("dry_multiplier"):
            self.defaults |= DRY_SAMPLER | {"dry_penalty_last_n": self.context or 4096}

    async def count_tokens(self, text: str) -> int | None:
        tokens = (await self.server.own_route("/tokenize", {"content": text})).get("tokens")
        return len(tokens) if isinstance(tokens, list) else None

    def slot_fields(self, *, in_story: bool) -> dict[str, Any]:
        # A slot is busy for a moment after a hang-up, and any other has none of the prompt.
        if self._slots == 1 or not self.server.is_local:
            return {}
        return {"id_slot": 0 if in_story else 1}


class Vllm(Dialect):
    async def count_tokens(self, text: str) -> int | None:
        counted = await self.server.own_route("/tokenize", {"model": self.model, "prompt": text})
        return count(counted.get("count"))


class Ollama(Dialect):
    async def load(self) -> None:
        parameters = str(
            (await self.server.own_route("/api/show", {"model": self.model})).get("parameters")
        )
        own = {
            name: float(value)
            for name, value in re.findall(r"(\w+) +([0-9]+(?:\.[0-9]+)?)\b", parameters)
        }
        # Left out, these two become 1.0 and not the model's own. The fallbacks are Ollama's.
        self.defaults = {
            "temperature": own.get("temperature", 0.8),
            "top_p": own.get("top_p", 0.9),
            "reasoning_effort": "none",
        }
        if not (context := await self._loaded_context()):
            await self.server.own_route("/api/generate", {"model": self.model})
            context = await self._loaded_context()
        self.context = context or int(own.get("num_ctx", 0)) or None

    async def _loaded_context(self) -> int | None:
        names = (self.model, f"{self.model}:latest")
        loaded = map(_table, (await self.server.own_route("/api/ps")).get("models") or ())
        ours = (each for each in loaded if each.get("name") in names or each.get("model") in names)
        return count(next(ours, {}).get("context_length"))

    async def check_fits(self, messages: Messages, max_tokens: int) -> None:
        """Its own route can be told to refuse instead. What it reads there stays in its cache."""
        # No token is shorter than a byte.
        at_most = sum(len(message["content"].encode()) for message in messages)
        if not self.context or at_most + max_tokens < self.context:
            return
        body = {"model": self.model, "messages": messages, "stream": False, "think": False}
        answer = await self.server.own_route(
            "/api/chat", body | {"truncate": False, "options": {"num_predict": 1}}
        )
        read = count(answer.get("prompt_eval_count")) or 0
        if read + max_tokens > self.context:
            raise Overflow("", self.context, read)


async def llama_cpp_props(server: Server) -> dict[str, Any]:
    """Its settings, if the server is llama.cpp or imitates it."""
    props = await server.own_route("/props")
    return props if "default_generation_settings" in props else {}


async def dialect_of(server: Server, model: str, listed: dict[str, Any]) -> Dialect:
    """`listed` is what the server's list of models says of this one."""
    sizes = [*map(listed.get, _CONTEXT_FIELDS), _table(listed.get("meta")).get("n_ctx")]
    context, owner = next(filter(None, map(count, sizes)), None), listed.get("owned_by")
    if owner == "vllm":
        return Vllm(server, model, context)
    if context and owner != "llamacpp" and not server.is_local:
        return Dialect(server, model, context)
    if (props := await llama_cpp_props(server)) or owner == "llamacpp":
        llama_cpp = LlamaCpp(server, model, props, context)
        if owner != "koboldcpp":
            return llama_cpp
        koboldcpp = Dialect(server, model, llama_cpp.context)
        koboldcpp.defaults = {k: v for k, v in llama_cpp.defaults.items() if k.startswith("dry_")}
        return koboldcpp
    if (await server.own_route("/api/ps")).keys() == {"models"}:
        return Ollama(server, model)
    in_lm_studio = await server.own_route(f"/api/v0/models/{model}")
    return Dialect(server, model, context or count(in_lm_studio.get("loaded_context_length")))


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
