"""Extensions: the run's life cycle, its feeds, and giving up downloads that are not text."""
