# Restaurants, bars and hotels of an invented town. tools/make_towninfo.py writes the table.
version: 1
name: towninfo
task: search
entities: towninfo.csv
slots:
  type: {constraint: true, required: true, values: [restaurant, bar, hotel]}
  area: {constraint: true, requestable: true, weight: 2}
  near: {constraint: true, requestable: true}
  pricerange: {constraint: true, requestable: true, weight: 2, values: [cheap, moderate, expensive]}
  food: {constraint: true, requestable: true, weight: 3, only_with: {type: [restaurant]}}
  music: {constraint: true, requestable: true, weight: 1.5, only_with: {type: [restaurant, bar]}}
  drinks: {constraint: true, requestable: true, weight: 1.5, only_with: {type: [restaurant, bar]}}
  stars: {constraint: true, requestable: true, weight: 3, only_with: {type: [hotel]}, values: [1, 2, 3, 4, 5]}
  phone: {requestable: true, weight: 4}
  addr: {requestable: true, weight: 4}
goals:
  constraints: [1, 3]
  requests: [1, 3]
