"""Tasks, metrics and model families as records, ours and those of plug-ins alike."""
