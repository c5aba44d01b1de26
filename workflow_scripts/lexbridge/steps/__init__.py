"""One entry point for each rule: files in, files out. Private to the workflow."""
