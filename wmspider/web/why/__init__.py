"""“Why not?”: the reasons for which a query holds or fails for a text."""
