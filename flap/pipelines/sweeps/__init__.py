"""Searching a job's settings: trials of its ordinary pipeline, scored on validation data."""
