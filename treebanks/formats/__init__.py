"""Reading and writing files of trees, sentences and tags."""
