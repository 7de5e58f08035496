"""Words, tokens and encodings. Private."""
