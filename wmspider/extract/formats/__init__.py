"""A reader for each type of document."""
