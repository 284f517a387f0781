"""A list of proven rules in each of its formats."""
