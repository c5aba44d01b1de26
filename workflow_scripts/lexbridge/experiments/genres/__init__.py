"""The ranker across kinds of text: its examples, its fitting, and genres.csv."""
