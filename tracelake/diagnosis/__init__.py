"""The parts of the diagnosis that SQL cannot express: matching calls, following waits, and the replay."""
