"""Which of a Dataset's rows a review speaks of, and how a row is known again."""
