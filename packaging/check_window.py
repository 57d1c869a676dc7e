"""Start this environment's RegScope in a real window, since offscreen tests pass where a window cannot open."""

import sys

import screen
from bundle.smoke_test import Programs, check_window
from project import BUILD
from shell import emptied, finish


def main() -> None:
    screen.install()
    program = [sys.executable, "-m", "regscope"]
    check_window(Programs(program, program), emptied(BUILD / "window"), "example.png")


if __name__ == "__main__":
    finish(main)
