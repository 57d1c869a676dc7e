"""One module for each system, which wraps the frozen app for its users."""
