"""Topics within a run: searching its pages, catching up from the archive, and their faults."""
