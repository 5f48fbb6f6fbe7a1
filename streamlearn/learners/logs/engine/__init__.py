"""What every line of a log goes through, compiled as one unit: scanner, reader and matcher."""
