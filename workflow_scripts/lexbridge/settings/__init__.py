"""The typed form of config.yaml."""
