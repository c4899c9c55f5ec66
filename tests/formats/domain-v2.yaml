version: 2
name: night buses
slots:
  leaves: {constraint: true, requestable: true, bound: at_least, step: 60}
  arrives: {constraint: true, requestable: true, bound: at_most, follows: leaves, step: 60}
  fare: {constraint: true, requestable: true, bound: either, unit: €, decimal: ",", step: 1}
entities:
  - {name: N1, leaves: "22:40", arrives: "23:25", fare: "2,50"}
  - {name: N2, leaves: "23:40", arrives: "00:25", fare: "4"}
