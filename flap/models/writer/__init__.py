"""A model that writes a text from a marked source, whatever the task."""
