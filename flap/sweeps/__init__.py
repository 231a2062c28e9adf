"""Searching a job's settings: spaces, trials, their records and their page."""
