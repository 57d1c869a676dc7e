"""RegScope: review regression models offline."""

__version__ = "1.0.0"
