"""The drivers of computers. Only the engine calls them."""
