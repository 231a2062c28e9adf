"""The NP_PROBLEM paper's experiments and tables."""
