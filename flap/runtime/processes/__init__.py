"""The processes of this machine: how they start, and how they end."""
