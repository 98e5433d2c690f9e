"""What people read: the terminal summary, and the pages made from a run."""
