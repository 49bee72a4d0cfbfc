"""What the compare, soak and wide benchmarks share. All of it stays on loopback."""
