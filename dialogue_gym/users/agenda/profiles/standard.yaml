# A cooperative user, with guessed probabilities. `any.` gives a decision for the situations that do not name it.
# A pair is a range: its middle is used, or with `standard-varied` a draw for each dialogue.
kind: agenda
version: 1
parameters:
  points:
    greeted.move: {volunteer: [0.7, 0.95], nothing: 0.1, request: 0.03, restate: 0.01}
    asked.move: {answer: 0.95, volunteer: [0.0, 0.1]}
    asked_again.move: {answer: 0.95, volunteer: 0.05}
    asked_other.move: {answer: 0.75, volunteer: [0.1, 0.4]}
    checked_right.move: {nothing: [0.4, 0.8], volunteer: [0.2, 0.6], answer: 0.05}
    checked_wrong.move: {answer: 0.85, nothing: [0.05, 0.25]}
    checked_unsure.move: {nothing: 0.6, answer: 0.4}
    misheard.move: {answer: 0.95, volunteer: 0.05}
    no_match.move: {answer: 1}
    wrong_offer.move: {answer: 0.95, confirm: [0.0, 0.1]}
    same_offer.move: {nothing: 0.7, request: 0.3, insist: 0.3, bye: 0.3}
    early_offer.move: {request: 0.5, insist: 0.5, bye: 0.5, volunteer: [0.1, 0.3], confirm: [0.0, 0.2], nothing: 0.05}
    offered.move: {request: 0.8, insist: 0.8, change: [0.01, 0.15], nothing: [0.01, 0.2], confirm: 0.03}
    answered.move: {request: 0.9, insist: 0.9, nothing: 0.02}
    satisfied.move: {bye: 0.9, nothing: 0.05, change: 0.03, request_other: 0.02}
    anything_else.move: {bye: 0.95, change: 0.03, request_other: 0.02}
    repeat.move: {again: 0.9, answer: 0.05, volunteer: 0.05, insist: 0.02, request: 0.02, bye: 0.1}
    prompted.move: {volunteer: 0.4, restate: 0.2, request: 0.15, insist: 0.1, nothing: 0.2}

    any.more_answer: 0.7
    no_match.more_answer: 0
    any.more_change: 0
    any.more_add: 0
    any.more_volunteer: [0.2, 0.7]
    any.more_restate: 0.02
    any.more_request: 0.02
    offered.more_request: [0.2, 0.4]
    early_offer.more_request: [0.2, 0.4]
    answered.more_request: [0.2, 0.4]
    any.more_insist: 0.02
    answered.more_insist: [0.2, 0.4]
    any.more_request_other: 0
    any.more_confirm: 0

    any.marker_alone: {ack: 0.3, thankyou: 0.3, none: 0.01}
    greeted.marker_alone: {hello: 1}
    checked_right.marker_alone: {affirm: 1}
    checked_wrong.marker_alone: {negate: 1}
    checked_unsure.marker_alone: {affirm: 0.6, negate: 0.4}
    same_offer.marker_alone: {reqalts: 1}
    early_offer.marker_alone: {reqalts: 0.6, thankyou: 0.2, ack: 0.2}
    offered.marker_alone: {reqalts: 0.6, thankyou: 0.2, ack: 0.2}
    prompted.marker_alone: {affirm: 0.4, negate: 0.6}
    any.marker_informing: {none: 1}
    greeted.marker_informing: {none: 0.5, hello: [0.3, 0.7]}
    checked_right.marker_informing: {affirm: 1}
    checked_wrong.marker_informing: {negate: [0.5, 0.9], none: 0.3}
    checked_unsure.marker_informing: {negate: 0.6, affirm: 0.3, none: 0.1}
    misheard.marker_informing: {negate: [0.3, 0.5], none: 0.6}
    wrong_offer.marker_informing: {negate: [0.2, 0.4], none: 0.7}
    no_match.marker_informing: {reqalts: 0.6, none: 0.4}
    offered.marker_informing: {reqalts: 1, none: 0.01}
    any.marker_asking: {none: 1}
    any.marker_leaving: {none: 0.6, thankyou: 0.4}
    anything_else.marker_leaving: {negate: 0.7, thankyou: 0.2, none: 0.1}

    any.value: {hold: 1}
    no_match.value: {new: 1}
    asked_other.value: {hold: 0.95, new: 0.05}
    correction.form: {inform: 0.6, deny: [0.3, 0.5]}
    volunteer.dig: 0.1
    request.dig: 0.1
    insist.dig: 0.1
