"""The Boolean query language: its tree, its reader, and whether a tree holds for an article."""
