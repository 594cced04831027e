"""A show: sources, games, worlds and the gateway, and the file that declares them."""

from mocap_bringup.show.parts import Game, Output, Show, Source, Viz, World
from mocap_bringup.show.reader import check_world_name, load_show

__all__ = ["Game", "Output", "Show", "Source", "Viz", "World", "check_world_name", "load_show"]
