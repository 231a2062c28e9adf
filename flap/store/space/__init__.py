"""What takes the space, who needs it, and removing the rest."""
