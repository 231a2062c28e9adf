"""Bytes to text, and any tabular file to rows."""
