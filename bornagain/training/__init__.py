"""Forests from tables: the user's own, the samples and the paper's."""

from bornagain.runtime.former_names import forward

forward(__name__)
