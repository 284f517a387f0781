"""The report for stakeholders."""
