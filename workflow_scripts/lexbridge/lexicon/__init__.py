"""Word alignment, and lexicons ranked on several kinds of evidence."""
