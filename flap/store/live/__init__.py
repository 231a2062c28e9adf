"""Running jobs, as storage shows them: claims on names, progress, logs and stopping."""
