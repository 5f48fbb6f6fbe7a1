"""A plain context-free grammar, and what users do with one."""
