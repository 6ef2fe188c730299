"""Stored mentions as people and programs read them: exports, and the values that templates get."""
