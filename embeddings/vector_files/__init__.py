"""The layouts of vector files; `embeddings.formats` chooses among them."""
