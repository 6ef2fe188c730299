"""What the scheduler and its nodes share: due times, bundles and the files of runs."""
