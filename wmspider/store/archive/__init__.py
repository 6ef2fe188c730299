"""Every article that the jobs have read, once, with its versions."""
