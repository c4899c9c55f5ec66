# The standard user, but one who says one thing at a time and seldom volunteers.
kind: agenda
version: 1
parameters:
  extends: standard
  points:
    greeted.move: {volunteer: [0.4, 0.8], nothing: 0.4}
    asked_other.move: {answer: 0.9, volunteer: [0.0, 0.2]}
    checked_right.move: {nothing: 0.85, volunteer: [0.0, 0.3]}
    checked_wrong.move: {answer: 0.55, nothing: [0.3, 0.6]}
    prompted.move: {volunteer: 0.2, restate: 0.2, request: 0.15, insist: 0.1, nothing: 0.4}
    any.more_answer: [0.1, 0.5]
    any.more_volunteer: [0.0, 0.3]
    offered.more_request: [0.0, 0.2]
    early_offer.more_request: [0.0, 0.2]
    answered.more_request: [0.0, 0.2]
    greeted.marker_informing: {none: 0.75, hello: [0.1, 0.4]}
