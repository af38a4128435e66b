"""The numerical work behind the public calls: heads, the forecast and the matching."""
