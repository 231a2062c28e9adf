"""Experiments on Ray for text that must get its numbers right."""
