"""Typed models of config.yaml, which alone holds the defaults and says what each setting means."""
