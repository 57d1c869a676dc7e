"""The frozen app: what goes into it, and the test that it works."""
