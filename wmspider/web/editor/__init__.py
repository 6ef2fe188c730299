"""From what is typed in the browser to a job file, under the rules on paths and secrets."""
