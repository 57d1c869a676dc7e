"""The parts of the window that show a Result."""
