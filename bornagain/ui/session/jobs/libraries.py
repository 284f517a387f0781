"""Importing this loads what most jobs need. Only worker processes do."""

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly

import_quickly(*APP_MODULES, "sklearn.ensemble")
