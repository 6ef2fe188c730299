"""The outbox, its batches, and notices about a job's health."""
