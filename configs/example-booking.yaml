# An invented town's restaurants, where a caller either books a table or asks about one. Try:
#   dialogue-gym demo --domain configs/example-booking.yaml --sentences
#   dialogue-gym chat --domain configs/example-booking.yaml
version: 2
name: tables
task: book
slots:
  food: {constraint: true, requestable: true}
  area: {constraint: true, requestable: true}
  price: {constraint: true, requestable: true}
  phone: {requestable: true}
booking:
  details:
    day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
    time: ["12:00", "13:00", "18:00", "18:30", "19:00", "19:30", "20:00", "21:00"]
    people: {values: [1, 2, 3, 4, 5, 6, 7, 8], fixed: true}
  refused: 0.15
goals:
  constraints: [1, 2]
  requests: [1, 2]
entities:
  - {name: Old Kettle, food: British, area: centre, price: moderate, phone: 555 0111}
  - {name: Plough and Plum, food: British, area: north, price: cheap, phone: 555 0112}
  - {name: Larder House, food: British, area: south, price: expensive, phone: 555 0113}
  - {name: Casa Limone, food: Italian, area: centre, price: expensive, phone: 555 0114}
  - {name: Forno Rosso, food: Italian, area: centre, price: cheap, phone: 555 0115}
  - {name: Trattoria Nebbia, food: Italian, area: north, price: moderate, phone: 555 0116}
  - {name: Piccolo Ponte, food: Italian, area: south, price: cheap, phone: 555 0117}
  - {name: Lemongrass Yard, food: Thai, area: north, price: moderate, phone: 555 0118}
  - {name: Teak Lantern, food: Thai, area: centre, price: moderate, phone: 555 0119}
  - {name: Orchid Wharf, food: Thai, area: south, price: expensive, phone: 555 0120}
  - {name: Saffron Steps, food: Indian, area: centre, price: cheap, phone: 555 0121}
  - {name: Monsoon Porch, food: Indian, area: south, price: moderate, phone: 555 0122}
  - {name: Copper Tiffin, food: Indian, area: north, price: cheap, phone: 555 0123}
  - {name: Chez Mirabelle, food: French, area: centre, price: expensive, phone: 555 0124}
  - {name: Petit Quai, food: French, area: south, price: moderate, phone: 555 0125}
