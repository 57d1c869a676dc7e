"""The metrics: what each one is, and how it is computed."""
