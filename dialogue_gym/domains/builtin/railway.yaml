# An invented timetable. A row is one dated train in one class. tools/make_railway.py writes the table.
version: 1
name: railway
task: query
entities: railway.csv
slots:
  hour: {requestable: true, weight: 4, called: [timetable, train times]}
  price: {requestable: true, weight: 3}
  origin: {constraint: true, required: true, default: Valencia}
  destination: {constraint: true, required: true}
  departure_date:
    constraint: true
    required: true
    called: [departure day]
    synonyms: {in 2 days: [the day after tomorrow]}
  arrival_date: {constraint: true, weight: 0.3, called: [arrival day], synonyms: {in 2 days: [the day after tomorrow]}}
  departure_hour: {constraint: true, weight: 3, values: [morning, afternoon, evening, night], called: [time of day]}
  arrival_hour: {constraint: true, values: [morning, afternoon, evening, night]}
  class:
    constraint: true
    weight: 4
    default: tourist
    values: [tourist, first]
    synonyms: {tourist: [standard, economy, second class], first: [business]}
  train_type: {constraint: true, requestable: true, weight: 1.5, called: [type of train, kind of train]}
  trip_time: {requestable: true, called: [journey time, travel time, duration]}
  order_number:
    constraint: true
    weight: 0.7
    separator: ";"
    values: [first, second, third, fourth, last]
    synonyms: {first: [earliest], last: [latest]}
  services: {constraint: true, requestable: true, weight: 0.7, separator: ";"}
goals:
  constraints: [0, 1]
  requests: [1, 2]
  no_match: 0
patience:
  repeat: 6 # these calls are so short that a cheaper repeat would let a policy that never listens do well
wordings:
  phrase(origin): [leaving from $value, starting from $value, departing from $value, i am in $value]
  phrase(destination): [going to $value, arriving in $value, heading for $value]
  phrase(departure_date): [to leave $value, departing $value]
  phrase(arrival_date): [to arrive $value, to get there $value, to be there $value]
  phrase(departure_hour): [to leave in the $value, departing in the $value]
  phrase(arrival_hour): [to arrive in the $value, to get there by the $value, by the $value, to be there in the $value]
  phrase(class): [$value class]
  phrase(train_type): [on the $value train]
  phrase(order_number): [the $value train, $value train of the day]
  phrase(services): [with $value]
  request(hour): [when, when does it leave, when does it go, when is it, when is the next train, what time, at what time]
  request(arrival_hour): [when does it arrive, when does it get in, what time does it arrive, what time does it get in]
  request(price): [how much, what does it cost]
  request(train_type): [what train is it, which train is it]
  request(services): [what is on board, what's on board]
templates:
  and: ","
  hello: Welcome to the railway information service. How can I help you?
  reqmore: What else can I tell you?
  reqmore_open: Is there anything else that matters for your journey?
  name: There is train $name.
  offer: Train $name runs $constraints.
  no_match: Sorry, no train runs $constraints.
  no_other: Sorry, train $name is the only one.
  confirm: Do you want to travel $phrase?
  select: Do you want to travel $phrase, or $other?
  confreq: All right, $phrase.
  answer(hour): Train $name leaves at $value.
  answer(price): A ticket for train $name costs $value euros.
  answer(trip_time): Train $name takes $value.
  request(origin): Where are you leaving from?
  request(destination): Where do you want to go?
  request(departure_date): On which day do you want to leave?
  request(arrival_date): On which day do you want to arrive?
  request(departure_hour): At what time of day do you want to leave?
  request(arrival_hour): At what time of day do you want to arrive?
  request(order_number): Which train of the day do you want?
  request(services): Which services do you need on board?
  slot(hour): departure time
  slot(order_number): place in the timetable
  phrase(origin): from $value
  phrase(destination): to $value
  phrase(departure_date): leaving $value
  phrase(arrival_date): arriving $value
  phrase(departure_hour): leaving in the $value
  phrase(arrival_hour): arriving in the $value
  phrase(class): in $value class
  phrase(train_type): by $value
  phrase(order_number): as the $value service of the day
  phrase(services): with $value on board
  dontcare: with any $slot
