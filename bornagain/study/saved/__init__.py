"""The study file, which docs/studies.md describes: saving it, opening it, checking it again."""
