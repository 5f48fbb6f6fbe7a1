"""The cautious learner: word classes, and evidence for which class may follow which."""
