"""The word aligner, symmetrisation, and the eflomal peer."""
