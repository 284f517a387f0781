"""A nearby row that gets another class."""
