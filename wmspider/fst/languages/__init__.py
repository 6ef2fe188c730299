"""What is known of a language with no dictionary from the user."""
