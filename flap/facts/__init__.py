"""The claims in a text, and their verdicts."""
