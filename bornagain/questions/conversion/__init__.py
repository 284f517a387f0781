"""From a forest to one tree: choose a method, search, verify, and state the guarantee."""
