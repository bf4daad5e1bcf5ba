"""What compiled kernels are built with."""
