"""What a forest and its trees decide as two features vary."""
