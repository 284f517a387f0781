"""Proofs about a forest, on intervals of real numbers. This shares no code with `search`."""
