"""What the neural models share: the training loop, the optimiser, the device and some layers."""
