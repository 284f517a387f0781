"""Importing this loads what most jobs need. Only worker processes do."""

import gc

from numba.core.registry import cpu_target

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly

import_quickly(*APP_MODULES, "sklearn.ensemble")
cpu_target.target_context.refresh()  # numba would do this in each worker, for its first kernel
gc.freeze()
