"""From tables and the user's choices to a Plan. Every guess about the data is made here."""
