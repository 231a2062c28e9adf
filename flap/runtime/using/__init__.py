"""Ray Data and Ray Serve, for models that have been trained."""
