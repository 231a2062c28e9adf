"""The models that tasks share. They train and decode in a plain process, without Ray."""
