"""What is asked of a forest: reasons, changes and slices."""
