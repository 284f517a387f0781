"""The public names. They check arguments, call down, and have the result put into words."""
