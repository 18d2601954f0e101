"""Who speaks for the characters: the stub, a model server, or a plug-in."""

from nbot.language.errors import ReplyError
from nbot.models.profile import ModelProfile
from nbot.prompt.request import ReplyRequest
from nbot.responders.protocol import Responder

__all__ = ["ModelProfile", "ReplyError", "ReplyRequest", "Responder"]
