"""Open classes: templates whose slots take unseen tokens, beside the paper's hypothesis."""
