"""Stage graphs, one per experiment."""
