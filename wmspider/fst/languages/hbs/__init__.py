"""The built-in grammar of Serbian, Croatian and Bosnian (ISO 639-3 `hbs`). Everything here is in Latin."""
