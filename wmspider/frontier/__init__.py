"""Which URLs a run fetches, and in what order: levels, scope, traps, revisits and redirects. No I/O."""
