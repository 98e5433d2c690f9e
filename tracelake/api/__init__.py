"""What the everyday commands do, as Python. `tracelake` itself offers these names, and the commands call them."""
