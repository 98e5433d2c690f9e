"""`tracelake mcp`: the Python API as tools of the Model Context Protocol."""
