"""Which CPUs should drive each NPU: reading a host, planning, and binding processes."""
