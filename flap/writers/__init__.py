"""The stages that train a writer and write with it, for any task that can make its sources."""
