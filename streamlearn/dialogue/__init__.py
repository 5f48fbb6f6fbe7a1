"""The membership dialogue between a learner and its oracles, for any type of query."""
