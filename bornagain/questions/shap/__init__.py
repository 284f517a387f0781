"""SHAP values: how far each feature moves the output of a forest from its average."""
