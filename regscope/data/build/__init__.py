"""From tables and a Plan to a Dataset. Nothing here guesses."""
