"""A worker's warnings. Left to itself, its log would reach only `ray.log`."""

import logging
from collections.abc import Callable


class _Relay(logging.Handler):
    def __init__(self, send: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())


def send_warnings_to(send: Callable[[str], object]) -> None:
    """From now on, for all of this process's warnings on the `flap` logger."""
    logger = logging.getLogger("flap")
    logger.handlers, logger.propagate = [_Relay(send)], False
