"""What every public call shares: inputs, arguments, pairs, results, figures and progress."""
