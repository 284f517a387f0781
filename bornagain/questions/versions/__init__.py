"""Whether a tree, rules or a second model decide as a model does."""
