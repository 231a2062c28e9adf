"""The stages of a headlines job, and the graph that joins them."""
