"""Where each kind of server usually listens. None is contacted until the user picks it."""

from nbot.models.profile import ModelProfile

_PRESETS = {
    "ollama": ("http://localhost:11434/v1", ""),
    "llama.cpp": ("http://localhost:8080/v1", ""),
    "lmstudio": ("http://localhost:1234/v1", ""),
    "koboldcpp": ("http://localhost:5001/v1", ""),
    "vllm": ("http://localhost:8000/v1", ""),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}


def presets() -> dict[str, ModelProfile]:
    return {
        name: ModelProfile(base_url=url, api_key_env=key) for name, (url, key) in _PRESETS.items()
    }
