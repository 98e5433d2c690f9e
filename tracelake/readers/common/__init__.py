"""The tables that are finished alike for every format."""
