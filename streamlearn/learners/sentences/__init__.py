"""What the learners of sentences share: their changes, their batches and their API."""
