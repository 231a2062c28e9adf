"""The stage cache and run folders."""
