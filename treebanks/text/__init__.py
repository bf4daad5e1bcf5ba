"""Raw text into sentences and tokens."""
