"""Playing a policy in ConvLab, which is never imported."""
