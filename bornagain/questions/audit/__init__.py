"""Claims on how a feature bears on a forest's decisions."""
