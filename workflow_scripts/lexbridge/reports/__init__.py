"""Pages and workbooks, for people to read."""
