"""Mutation testing: make one small change to a bound, and expect a check to fail."""
