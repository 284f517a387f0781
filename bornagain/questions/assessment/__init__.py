"""How far a tree can be trusted, counted on rows."""
