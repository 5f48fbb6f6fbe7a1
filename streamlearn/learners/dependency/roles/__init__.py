"""The roles learner: a nonterminal holds every subtree that the oracle accepts in one context."""
