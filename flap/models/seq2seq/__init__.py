"""BART that reads several streams of tokens, and its fast engine."""
