"""All that only the papers' tables need: job plans, scoring, downloads and the demo."""
