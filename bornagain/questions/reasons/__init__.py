"""Proven reasons for single decisions."""
