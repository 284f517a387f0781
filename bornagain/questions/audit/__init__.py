"""Audits: claims on how a feature bears on a forest's decisions, and two versions compared."""
