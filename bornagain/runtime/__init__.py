"""What every part runs on: limits, cancelling, kernels and their cache, files and errors."""
