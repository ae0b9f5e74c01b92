"""Inference of the roles that no header determines, from sampled values. Ambiguous roles become questions."""
