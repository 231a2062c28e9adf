"""BART with feature indication: its input, its training tasks and its decoders."""
