"""Comparing finished runs, and files of outputs beside them. It needs no Ray."""

from flap.pipelines.comparing.tables import compare

__all__ = ["compare"]
