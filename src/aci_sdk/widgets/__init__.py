"""What a notebook shows. The JavaScript and CSS are plain files, with no build step."""
