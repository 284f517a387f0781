"""The study file, which docs/reference.md describes: saving it, opening it, checking it again."""
