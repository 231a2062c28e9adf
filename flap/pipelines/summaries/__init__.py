"""FLAP: from box scores to summaries."""
