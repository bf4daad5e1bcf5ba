"""Word vectors as a parser uses them."""
