"""Each user's own account, and the admin's screens for everybody's."""
