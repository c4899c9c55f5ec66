# Restaurants, bars and hotels of an invented town. tools/make_towninfo.py writes the table.
version: 1
name: towninfo
task: search
entities: towninfo.csv
slots:
  type: {constraint: true, required: true, values: [restaurant, bar, hotel]}
  area: {constraint: true, requestable: true, weight: 2, called: [part of town], synonyms: {riverside: [riverbank]}}
  near: {constraint: true, requestable: true, called: [landmark]}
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
wordings:
  phrase(area): [in the $value area]
  phrase(near): [close to the $value, next to the $value, by the $value]
  phrase(pricerange): [at a $value price]
  phrase(food): [$value food, with $value cooking]
  phrase(music): [with $value music]
  phrase(drinks): [serving $value, with good $value]
  phrase(stars): [with $value stars, $value star]
  request(near): [what is it near, what's it near, what is it close to, what is nearby, what's nearby]
  request(food): [what do they serve, what do they cook, what can i eat there]
  request(music): [what do they play]
  request(drinks): [what can i drink there]
  dontcare(pricerange): [money is no object]
  dontcare(area): [anywhere in town, in any part of town]
templates:
  and: ","
  hello: Hello, this is the town guide. I know its restaurants, bars and hotels. What are you looking for?
  offer: $name is $constraints.
  no_match: Sorry, I know of no place that is $constraints.
  confirm: You want a place that is $phrase, is that right?
  select: Should it be $phrase, or $other?
  confreq: All right, a place that is $phrase.
  confirm(type): You want $phrase, is that right?
  confreq(type): All right, $phrase.
  request(type): Are you looking for a restaurant, a bar or a hotel?
  request(area): Which part of town would you like?
  request(near): Should it be near anything in particular?
  request(stars): How many stars should it have?
  slot(near): nearest landmark
  slot(pricerange): price range
  slot(food): kind of food
  slot(music): kind of music
  slot(drinks): kind of drinks
  slot(stars): number of stars
  slot(phone): phone number
  slot(addr): address
  phrase(type): a $value
  phrase(area): in the $value area
  phrase(near): near the $value
  phrase(pricerange): in the $value price range
  phrase(food): serving $value food
  phrase(music): playing $value music
  phrase(drinks): known for its $value
  phrase(stars): rated $value-star
  dontcare: offering any $slot
  dontcare(type): any kind of venue
  dontcare(area): in any part of town
  dontcare(near): near any landmark
  dontcare(pricerange): in any price range
