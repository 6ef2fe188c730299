"""Graphs, compiled graphs and expressions. Each is read into one `Grammar`."""
