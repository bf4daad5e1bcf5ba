"""The finding, tables and figures of each kind of experiment."""
