"""Choosing among the writer's candidates for a sentence."""
