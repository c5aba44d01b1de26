"""The names of the parts of a translation model's folder."""

WEIGHTS, ENGINE = "weights.safetensors", "ctranslate2"
SIDES = ("source", "target")
