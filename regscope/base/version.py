"""The one place where the version is set."""

VERSION = "3.0.0"
