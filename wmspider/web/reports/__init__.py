"""Reports for clients: making one, those that were mailed, and the agency's name and logo."""
