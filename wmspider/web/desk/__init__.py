"""The desk: clips, their review and their charts."""
