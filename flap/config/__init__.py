"""Typed job files and overrides."""
