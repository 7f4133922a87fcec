"""What can be done to a computer: the action table, key names, coordinate frames and classes."""
