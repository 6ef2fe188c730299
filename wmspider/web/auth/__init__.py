"""Who is let in: the gate before every route, and the login page."""
