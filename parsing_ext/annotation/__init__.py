"""Function tags, empty elements and their antecedents, restored on a plain tree."""
