"""Execute, check and vary the chapters."""
