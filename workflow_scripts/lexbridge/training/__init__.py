"""The one training loop: batching, precision, optimiser, checkpoints and progress."""
