"""What a study asks for: its TOML file, checked, with the sweeps spelled out."""
