"""The journal and the screenshots, in one private folder that several processes can share."""
