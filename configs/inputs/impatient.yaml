# The standard user, with three times the odds of giving up that were fitted to real callers. The factor is chosen.
kind: agenda
version: 2
parameters:
  extends: standard
  attention:
    callers:
      types: [{leaving: 3}]
