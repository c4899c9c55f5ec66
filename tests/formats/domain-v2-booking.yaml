version: 2
name: inns
task: book
slots:
  area: {constraint: true, requestable: true}
  rate: {constraint: true, requestable: true, bound: at_most}
  phone: {requestable: true}
booking:
  details:
    day: {values: [Friday, Saturday, Sunday], called: [arrival], synonyms: {Friday: [fri]}}
    nights: [1, 2, 3]
    people: {values: [1, 2], fixed: true}
  free:
    - {name: Anchor, day: Friday}
    - {name: Anchor, day: Sunday, nights: 1}
    - {name: Bell, day: Saturday, nights: 2, people: 1}
    - {name: Crown, people: 2}
    - {name: Eagle}
  reference: row
goals: {books: 0.8, named: 0.3}
entities:
  - {name: Anchor, area: north, rate: 60, phone: 101}
  - {name: Bell, area: north, rate: 85, phone: 102}
  - {name: Crown, area: south, rate: 110, phone: 103}
  - {name: Dolphin, area: south, rate: 70, phone: 104}
  - {name: Eagle, area: east, rate: 150, phone: 105}
