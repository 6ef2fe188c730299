"""The matcher's engine: one general search, and the faster paths that are held equal to it."""
