"""The menus for a study's names and its files, and the check of a study that was opened."""
