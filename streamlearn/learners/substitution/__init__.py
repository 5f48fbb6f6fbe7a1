"""The Substitution Graph Learner of Clark and Eyraud (2007)."""
