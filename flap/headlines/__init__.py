"""News articles, the numbers in their headlines, and the models that write them."""
