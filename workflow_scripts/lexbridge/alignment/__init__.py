"""The word aligner, the search for faulty stretches, and the eflomal peer.

The names here are for callers that must not load the aligner, such as the command line's parser.
"""

# These two symmetrisations need probabilities, which only our aligner has.
POSTERIOR = "posterior"  # the link classifier's
MEAN = "mean"  # of the two directions' posteriors: fewer links, and nearly one to one
HEURISTICS = (
    "forward",
    "reverse",
    "intersect",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
)
SYMMETRIZATIONS = (POSTERIOR, MEAN, *HEURISTICS)
