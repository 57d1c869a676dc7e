import sys

from regscope.cli import program

sys.exit(program())
