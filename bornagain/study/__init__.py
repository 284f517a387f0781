"""A forest with its rows, settings and results, for the app, the commands and the exports."""
