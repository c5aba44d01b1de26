"""What the Snakefile needs to know: checked config, input files, and each stage's settings."""
