# An invented town of MultiWOZ's shape and size. tools/make_city.py writes the tables.
version: 1
name: city
fit: multiwoz
domains:
  restaurant:
    task: book
    entities: city/restaurants.csv
    slots:
      food: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      price: {constraint: true, requestable: true, called: price range}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    booking:
      details:
        day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
        people: {values: [1, 2, 3, 4, 5, 6, 7, 8], fixed: true}
        time: ["12:00", "12:30", "13:00", "13:30", "14:00", "17:00", "17:30", "18:00", "18:30", "19:00", "19:30",
          "20:00", "20:30", "21:00"]
    goals: {changes: 0}
    templates:
      request(food): What kind of food would you like?
      trait(food): serves $value food
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
      slot(price): price range
      trait(price): is in the $value price range
  hotel:
    task: book
    entities: city/hotels.csv
    slots:
      type: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      price: {constraint: true, requestable: true, called: price range}
      stars: {constraint: true, requestable: true}
      parking: {constraint: true, requestable: true}
      internet: {constraint: true, requestable: true}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    booking:
      details:
        day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
        people: {values: [1, 2, 3, 4, 5, 6, 7, 8], fixed: true}
        stay: [1, 2, 3, 4, 5]
    goals: {changes: 0}
    templates:
      request(type): Would you like a hotel or a guesthouse?
      trait(type): is a $value
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
      slot(price): price range
      trait(price): is in the $value price range
  attraction:
    entities: city/attractions.csv
    slots:
      type: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      fee: {requestable: true, called: entrance fee}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    goals: {named: 0.2, changes: 0}
    templates:
      request(type): What kind of place would you like to visit?
      trait(type): is a $value
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
      answer(fee): Entry to $name is $value.
  train:
    task: book
    entities: city/trains.csv
    slots:
      departure: {constraint: true, required: true}
      destination: {constraint: true, required: true}
      day: {constraint: true, required: true}
      leave: {constraint: true, requestable: true, bound: at_least, step: 15, called: departure time}
      arrive: {constraint: true, requestable: true, bound: at_most, step: 15, follows: leave, called: arrival time}
      fare: {requestable: true}
      duration: {requestable: true}
    booking:
      details:
        people: [1, 2, 3, 4, 5, 6, 7, 8]
    goals: {named: 0, changes: 0}
    templates:
      name: How about train $name?
      proposal: Shall I book train $name $details?
      reserved: I have booked train $name $details.
      request(day): On which day do you want to travel?
      trait(day): runs on $value
      answer(fare): A ticket for train $name costs $value.
      answer(duration): Train $name takes $value.
taxi:
  between: [restaurant, hotel, attraction]
links:
  - {same: [restaurant-day, hotel-day, train-day]}
  - {same: [restaurant-people, hotel-people, train-people]}
  - {same: [restaurant-area, hotel-area, attraction-area]}
  - {same: [restaurant-price, hotel-price]}
