# How MultiWOZ's folder of databases is read. Slots keep the names of its columns. The dialogues behind the fit
# have no hospital or police, so those goals are set by hand.
version: 1
name: multiwoz
fit: multiwoz
domains:
  restaurant:
    task: book
    entities: restaurant_db.json
    slots:
      food: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      pricerange: {constraint: true, requestable: true, called: price range}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    booking:
      details:
        day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
        people: {values: [1, 2, 3, 4, 5, 6, 7, 8], fixed: true}
        time: [
          "10:00", "10:15", "10:30", "10:45", "11:00", "11:15", "11:30", "11:45", "12:00", "12:15",
          "12:30", "12:45", "13:00", "13:15", "13:30", "13:45", "14:00", "14:15", "14:30", "14:45",
          "15:00", "15:15", "15:30", "15:45", "16:00", "16:15", "16:30", "16:45", "17:00", "17:15",
          "17:30", "17:45", "18:00", "18:15", "18:30", "18:45", "19:00", "19:15", "19:30", "19:45",
          "20:00", "20:15", "20:30", "20:45"]
      reference: row
    goals: {changes: 0}
    templates:
      request(food): What kind of food would you like?
      trait(food): serves $value food
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
      slot(pricerange): price range
      trait(pricerange): is in the $value price range
  hotel:
    task: book
    entities: hotel_db.json
    slots:
      type: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      pricerange: {constraint: true, requestable: true, called: price range}
      stars: {constraint: true, requestable: true}
      parking: {constraint: true, requestable: true}
      internet: {constraint: true, requestable: true}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    booking:
      details:
        day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
        people: {values: [1, 2, 3, 4, 5, 6, 7, 8], fixed: true}
        stay: [1, 2, 3, 4, 5]
      reference: row
    goals: {changes: 0}
    templates:
      request(type): Would you like a hotel or a guesthouse?
      trait(type): is a $value
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
      slot(pricerange): price range
      trait(pricerange): is in the $value price range
  attraction:
    entities: attraction_db.json
    slots:
      type: {constraint: true, requestable: true}
      area: {constraint: true, requestable: true}
      entrance fee: {requestable: true}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    goals: {named: 0.2, changes: 0}
    templates:
      request(type): What kind of place would you like to visit?
      trait(type): is listed under $value
      request(area): Which part of town would you like?
      trait(area): is in the $value of town
      slot(phone): phone number
  train:
    task: book
    entities: train_db.json
    slots:
      name: {column: trainID}
      departure: {constraint: true, required: true}
      destination: {constraint: true, required: true}
      day: {constraint: true, required: true}
      leaveAt: {constraint: true, requestable: true, bound: at_least, step: 15, called: departure time}
      arriveBy: {constraint: true, requestable: true, bound: at_most, step: 15, follows: leaveAt, called: arrival time}
      price: {requestable: true, called: fare}
      duration: {requestable: true}
    booking:
      details:
        people: [1, 2, 3, 4, 5, 6, 7, 8]
      reference: row
    goals: {named: 0, changes: 0}
    templates:
      name: How about train $name?
      proposal: Shall I book train $name $details?
      reserved: I have booked train $name $details.
      request(day): On which day do you want to travel?
      trait(day): runs on $value
      answer(price): A ticket for train $name costs $value.
      answer(duration): Train $name takes $value.
  hospital:
    entities: hospital_db.json
    slots:
      name: {column: department}
      department: {constraint: true}
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    goals: {constraints: [0, 1], no_match: 0, changes: 0}
  police:
    entities: police_db.json
    slots:
      address: {requestable: true}
      phone: {requestable: true}
      postcode: {requestable: true}
    goals: {constraints: 0, named: 1, changes: 0}
taxi:
  between: [restaurant, hotel, attraction]
links:
  - {same: [restaurant-day, hotel-day, train-day]}
  - {same: [restaurant-people, hotel-people, train-people]}
  - {same: [restaurant-area, hotel-area, attraction-area]}
  - {same: [restaurant-pricerange, hotel-pricerange]}
goals:
  weights: {hospital: 0.06, police: 0.06}
