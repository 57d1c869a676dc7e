"""The command line."""

from regscope.cli.commands import main
from regscope.cli.process import program

__all__ = ["main", "program"]
