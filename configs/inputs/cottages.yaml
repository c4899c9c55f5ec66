# An invented domain, written by tools/make_track_domains.py.
version: 1
entities: cottages.csv
slots:
  village: {constraint: true, requestable: true}
  setting: {constraint: true, requestable: true}
  bedrooms: {constraint: true, requestable: true}
  pricerange: {constraint: true, requestable: true}
  heating: {constraint: true, requestable: true}
  dogs: {constraint: true, requestable: true}
  phone: {requestable: true, weight: 3}
  deposit: {requestable: true, weight: 3}
goals: {constraints: [1, 4]}
