"""The stages of a job that turns tables into text."""
