"""Text and URLs in the one spelling that the project stores and compares."""
