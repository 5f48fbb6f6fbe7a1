"""The compiled part of the cautious learner. setup.py builds it as one unit, `native`."""
