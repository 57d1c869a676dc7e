"""A finished review as files to hand over."""
