"""Topics: their list, page and form."""
