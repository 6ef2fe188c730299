"""What a phrase will match, as a part of the forms of jobs and topics."""
