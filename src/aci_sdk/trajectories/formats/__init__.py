"""The file formats that runs are saved, exported and read in."""
