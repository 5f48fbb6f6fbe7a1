"""Dependency trees and dependency grammars, as values that learners, oracles and commands share."""
