"""A run's model as a folder to share, and its way to the Hub."""

from flap.pipelines.exporting.folder import export

__all__ = ["export"]
