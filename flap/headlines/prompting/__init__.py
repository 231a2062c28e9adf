"""What the language models are asked and taught, and how their replies are read."""
