"""Many runs at once, each on a computer of its own."""
