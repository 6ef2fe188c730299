"""Pure rules: when a job is due, where it runs, whether there is room, and how a run ended."""
