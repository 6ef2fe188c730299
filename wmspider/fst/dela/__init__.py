"""DELA dictionaries: their text and binary formats, lookup, and lexical masks."""
