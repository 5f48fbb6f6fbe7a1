"""`--follow`: reading logs as they grow and are rotated."""
