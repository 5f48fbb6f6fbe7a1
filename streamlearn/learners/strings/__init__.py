"""Learning the input language of a program from examples and its answers."""
