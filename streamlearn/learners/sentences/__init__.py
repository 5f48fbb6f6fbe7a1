"""What the learners of sentences share: their library interface, storing, and explaining."""
