"""The Columns screen: how the data is read, and every way to change that."""
