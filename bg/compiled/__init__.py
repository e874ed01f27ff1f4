"""What the numba kernels are built with: the compiler settings and CPU vectors."""
