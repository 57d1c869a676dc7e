"""Reading files and lining their rows up as observations."""
