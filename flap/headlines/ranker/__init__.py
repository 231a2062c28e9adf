"""Fills a blank by ranking the numbers that can be derived from the article."""
