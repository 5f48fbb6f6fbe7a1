"""The state folder: the journal, and the snapshots and checkpoints derived from it."""
