"""From a box score to its summary: selector, generator and scores."""
