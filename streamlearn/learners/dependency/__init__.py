"""Learners of dependency grammars from a teacher, and what they share."""
