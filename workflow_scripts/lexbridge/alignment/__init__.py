"""The word aligner, symmetrisation, and the eflomal peer."""

from pathlib import Path

LINK_CLASSIFIER = Path(__file__).with_name("link_classifier.safetensors")
