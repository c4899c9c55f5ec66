# An invented domain, written by tools/make_track_domains.py.
version: 1
entities: books.csv
slots:
  subject: {constraint: true, requestable: true}
  readers: {constraint: true, requestable: true}
  binding: {constraint: true, requestable: true}
  shelf: {requestable: true, weight: 3}
  pages: {requestable: true, weight: 3}
  price: {requestable: true, weight: 3}
goals: {constraints: [2, 3]}
