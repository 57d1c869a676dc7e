"""Lines fitted to files that hold no predictions."""
