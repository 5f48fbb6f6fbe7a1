"""Presets and sample configuration, installed with the package."""
