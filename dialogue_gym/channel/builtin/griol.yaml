# Errors and a confidence for each attribute, after Griol et al. (2008), section 5.
kind: errors
version: 1
parameters:
  per_attribute:
    errors_per_dialogue: 2.7
