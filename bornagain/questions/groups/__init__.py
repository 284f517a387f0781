"""The rates of a model's decisions in the groups of any column."""
