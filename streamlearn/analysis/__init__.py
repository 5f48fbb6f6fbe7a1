"""Questions about a learner."""
