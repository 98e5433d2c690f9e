"""What CANN writes, whichever framework or tool collected it."""
