"""Users, and what is each one's own: sessions, tokens and read marks."""
