"""Proven rules: their page, and what other pages show of them."""
