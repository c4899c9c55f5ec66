version: 1
name: stalls
slots:
  type: {constraint: true, required: true, synonyms: {shop: [store]}}
  sells: {constraint: true, requestable: true, separator: ";", only_with: {type: shop}, weight: 2}
  open: {constraint: true, default: yes}
  code: {requestable: true, column: Door code, called: [pin]}
goals: {constraints: [0, 1], requests: 1, no_match: 0.1}
patience: {points: 4}
max_turns: 12
entities:
  - {name: North, type: shop, sells: maps; tea, open: yes, Door code: 007}
  - {name: South, type: desk, sells: tea, open: no, Door code: 12:30}
wordings:
  bye: [toodle pip]
templates:
  reqmore_open: Go on.
