"""The FLAP paper's experiments and tables."""
