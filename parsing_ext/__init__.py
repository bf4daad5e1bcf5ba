"""The latent-split PCFG parser."""
