"""Learning dependency grammars from a teacher, after Besombes and Marion (2004)."""
