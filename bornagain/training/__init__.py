"""Forests from tables: the user's own, the samples and the paper's."""

from bornagain.migrations.pickles import forward

forward(__name__)
