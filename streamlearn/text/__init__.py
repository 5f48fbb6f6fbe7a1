"""From bytes to lines, tokens and trees, and back to text that is safe to show."""
