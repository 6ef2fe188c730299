"""Runs every job at its interval, on the embedded scrapyd or on other nodes."""
