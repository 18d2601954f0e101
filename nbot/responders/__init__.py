"""Who speaks for the characters: the stub, a model server, or a plug-in."""

from nbot.character.request import ReplyRequest
from nbot.errors import ReplyError
from nbot.responders.protocol import Responder
from nbot.settings import ModelProfile

__all__ = ["ModelProfile", "ReplyError", "ReplyRequest", "Responder"]
