"""From words to forests, posteriors and trees."""
