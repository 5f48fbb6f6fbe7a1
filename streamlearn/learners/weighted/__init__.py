"""The weighted learner: the grammar with which the sample is cheapest to write down."""
