"""Rendering pages in Chromium. Its modules need the `render` extra."""
