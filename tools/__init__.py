"""What builds, runs and tests the book. None of it is installed with the package."""
