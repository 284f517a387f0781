"""Saving a study, naming its classes, and checking one that was opened."""
