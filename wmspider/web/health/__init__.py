"""Where a job is blind, and the pages that it has not read."""
