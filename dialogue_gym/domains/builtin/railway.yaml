# An invented timetable. A row is one dated train in one class. tools/make_railway.py writes the table.
version: 1
name: railway
task: query
entities: railway.csv
slots:
  hour: {requestable: true, weight: 4}
  price: {requestable: true, weight: 3}
  origin: {constraint: true, required: true, default: Valencia}
  destination: {constraint: true, required: true}
  departure_date: {constraint: true, required: true}
  arrival_date: {constraint: true, weight: 0.3}
  departure_hour: {constraint: true, weight: 3, values: [morning, afternoon, evening, night]}
  arrival_hour: {constraint: true, values: [morning, afternoon, evening, night]}
  class: {constraint: true, weight: 4, default: tourist, values: [tourist, first]}
  train_type: {constraint: true, requestable: true, weight: 1.5}
  trip_time: {requestable: true}
  order_number: {constraint: true, weight: 0.7, separator: ";", values: [first, second, third, fourth, last]}
  services: {constraint: true, requestable: true, weight: 0.7, separator: ";"}
goals:
  constraints: [0, 1]
  requests: [1, 2]
  no_match: 0
