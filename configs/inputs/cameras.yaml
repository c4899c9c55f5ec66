# An invented domain, written by tools/make_track_domains.py.
version: 1
entities: cameras.csv
slots:
  body: {constraint: true, requestable: true}
  use: {constraint: true, requestable: true}
  sensor: {constraint: true, requestable: true}
  zoom: {constraint: true, requestable: true}
  weight: {constraint: true, requestable: true}
  pricerange: {constraint: true, requestable: true}
  finish: {constraint: true, requestable: true}
  screen: {constraint: true, requestable: true}
  viewfinder: {constraint: true, requestable: true}
  sealing: {constraint: true, requestable: true}
  price: {requestable: true, weight: 3}
  battery: {requestable: true, weight: 3}
  width: {requestable: true, weight: 3}
goals: {constraints: [2, 4]}
