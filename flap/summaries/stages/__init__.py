"""The stages of a summaries job, and the graph that joins them."""
