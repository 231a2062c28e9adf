"""How a position's tokens become one vector. Both engines use these weights."""

NAME_STREAMS = 2
_NAME_WEIGHT = 1 / NAME_STREAMS


def has_row_names(streams: int) -> bool:
    """K, V and F are at most three streams. More than that end with the row's name."""
    return streams > 3


def stream_weights(streams: int) -> list[float]:
    """The mean of K, V and F. The row's name is added with the weight of one of them."""
    names = NAME_STREAMS * has_row_names(streams)
    own = streams - names
    return [1 / own] * own + [_NAME_WEIGHT / own] * names


MAX_POSITIONS = 1024
Streams = list[list[int]]
"""K, V, perhaps F, and perhaps the row's name. `mixing` makes one vector of them."""
