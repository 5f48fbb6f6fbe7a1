"""A grammar in the notations of other tools. Each writer returns the lines of a file."""
