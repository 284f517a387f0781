"""Short rules under which a forest provably decides one way."""
