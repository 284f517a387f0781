"""A visitor's state, and the jobs that run for them."""
