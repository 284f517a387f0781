"""What can be asked of a forest. Each package holds one question, from its call to its text."""
