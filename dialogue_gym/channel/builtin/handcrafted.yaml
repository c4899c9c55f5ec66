# Chosen, not fitted: mostly wrong values, short lists, and scores that tell right from wrong fairly well.
kind: errors
version: 1
parameters:
  nbest:
    error_rate: 0.15
    errors: &confusions
      more: 0.15
      dontcare: 0.05
      edits:
        inform: {value: 50, slot: 15, delete: 15, become confirm: 5, become deny: 2, become request: 3,
                 insert inform: 8, insert request: 2}
        confirm: {value: 40, slot: 10, delete: 15, become inform: 25, become request: 5, insert inform: 5}
        deny: {value: 40, slot: 10, delete: 15, become inform: 30, insert inform: 5}
        request: {slot: 50, delete: 25, become inform: 10, become confirm: 3, insert request: 8, insert inform: 4}
        affirm: {become negate: 35, delete: 35, become inform: 10, become ack: 5, insert inform: 15}
        negate: {become affirm: 35, delete: 35, become inform: 10, become reqalts: 5, insert inform: 15}
        other: {delete: 45, become inform: 15, become request: 10, become affirm: 5, become negate: 5,
                become reqalts: 5, insert inform: 10, insert request: 5}
        null_act: {insert inform: 50, insert request: 20, insert affirm: 10, insert negate: 10, insert reqalts: 4,
                   insert hello: 2, insert thankyou: 2, insert repeat: 2}
    alternatives: *confusions
    right:
      lengths: [25, 30, 25, 12, 8]
      top_score: [[0.35, 0.75, 0.86, 0.94, 0.99]]
    misheard: &wrong
      listed_share: 0.5
      listed:
        lengths: [0, 40, 33, 16, 11]
        top_score: [[0.3, 0.45, 0.55, 0.68, 0.95]]
      absent:
        lengths: [50, 20, 17, 8, 5]
        top_score: [[0.25, 0.42, 0.55, 0.7, 0.99]]
    incomplete: *wrong
    truth_rank: [[60, 25, 10, 5]]
    truth_share: [[0.4, 0.75, 0.95]]
    other_share: [[0.3, 0.55, 0.9]]
