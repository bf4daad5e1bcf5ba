"""The embedding models: a file each, listed in `table`."""
