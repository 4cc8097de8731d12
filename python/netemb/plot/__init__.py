"""Pictures of an embedding and of its training. Images need the extra `plot`; the page does not."""

from netemb.plot._history import history
from netemb.plot._map import Map, layout, map

__all__ = ["Map", "history", "layout", "map"]
