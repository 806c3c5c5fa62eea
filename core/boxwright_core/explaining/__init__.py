"""Why a model drew a box, and why it missed one, from the links of its trace alone."""
