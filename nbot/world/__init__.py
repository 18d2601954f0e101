"""The WorldEngine: five levels that decide who speaks."""

from nbot.world.engine import WorldEngine, WorldEngineDecision, get_world_engine

__all__ = ["WorldEngine", "WorldEngineDecision", "get_world_engine"]
