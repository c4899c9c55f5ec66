# An invented ferry timetable, which is searched by time, fare and comfort.
# Try: dialogue-gym chat --domain configs/example-bounds.yaml
version: 2
name: ferries
entities: inputs/ferries.csv
slots:
  island: {constraint: true, requestable: true, required: true}
  day: {constraint: true, requestable: true}
  departure: {constraint: true, requestable: true, bound: at_least}
  arrival: {constraint: true, requestable: true, bound: at_most, follows: departure}
  price: {constraint: true, requestable: true, bound: at_most, step: 5}
  stars: {constraint: true, requestable: true, bound: at_least}
  pier: {requestable: true}
