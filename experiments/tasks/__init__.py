"""The work that jobs do. Each function takes a `Workspace` and returns JSON-able values."""
