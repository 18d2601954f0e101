"""Where nbot keeps things. Asking never creates a folder."""

import os
from pathlib import Path

_ROOT = Path(__file__).parents[2]


def checkout() -> Path | None:
    """The source tree, when nbot runs from one."""
    return _ROOT if (_ROOT / "pyproject.toml").is_file() and (_ROOT / "themes").is_dir() else None


def saves_folder() -> Path:
    if base := _home() or checkout():
        return base / "saves"
    return _data_folder() / "saves"


def models_folder() -> Path:
    return (_home() or _data_folder()) / "models"


def library_folder() -> Path:
    return (_home() or _data_folder()) / "library"


def settings_folder() -> Path:
    if home := _home():
        return home
    import platformdirs

    return platformdirs.user_config_path("nbot", appauthor=False)


def _data_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("nbot", appauthor=False)


def _home() -> Path | None:
    return Path(home).expanduser() if (home := os.environ.get("NBOT_HOME")) else None
