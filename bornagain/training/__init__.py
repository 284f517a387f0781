"""Forests from tables: the user's own, the samples and the paper's."""
