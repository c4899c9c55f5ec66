# An invented domain, written by tools/make_track_domains.py.
version: 1
entities: plants.csv
slots:
  colour: {constraint: true, requestable: true}
  light: {constraint: true, requestable: true}
  soil: {constraint: true, requestable: true}
  season: {constraint: true, requestable: true}
  height: {constraint: true, requestable: true}
  aisle: {requestable: true, weight: 3}
  price: {requestable: true, weight: 3}
goals: {constraints: [1, 3]}
