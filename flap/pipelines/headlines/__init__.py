"""From news articles to headlines, or to the numbers in them."""
