"""The concordance of stored mentions, and their saved pages."""
