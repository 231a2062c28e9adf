"""Verdicts: a layer over `extract` that asks the table, and reads more kinds of claim."""
