# What invented domains are put together from. Under each style, a line is a slot: its names, then its values or unit.
# A name after ~ is one that people use and the domain does not list.

nouns: >-
  studio cabin workshop course tour van bicycle laptop sofa wine gym salon clinic campsite ferry coach flight show concert
  garage shop flat cottage camera jacket lesson venue spa deli bakery gallery boat office phone desk film recipe plant
everyday_names: The Place, The One, The Spot, Ask, Next, Somewhere, The Address, Good Place, Something Else, The Best, Yes, Fine
adj: |
  cuisine, food, cooking: Greek, Korean, Peruvian, Turkish, Lebanese, Polish, Cuban, vegan, Nordic, Creole, Japanese, Mexican, Portuguese, Ethiopian, modern Irish, Swiss, Moroccan, Malaysian, fusion
  price range, budget, price, price level, cost: cheap, moderate, expensive
  price range, tier, pricing: budget, mid range, premium, luxury, basic
  colour, color, ~shade: red, green, blue, black, white, yellow, purple, navy, beige, teal, silver, orange
  material, fabric, finish: oak, leather, steel, cotton, wool, bamboo, glass, walnut, linen, marble, ceramic
  size, fit: small, medium, large, compact, extra large, tiny, huge
  level, difficulty: beginner, intermediate, advanced, easy, hard, expert
  style, look, atmosphere, ~vibe: rustic, modern, vintage, casual, formal, industrial, elegant, minimalist, lively, quiet
  language: Dutch, Finnish, Hindi, Arabic, Swedish, Czech, Spanish, German, Welsh
  fuel, engine, gearbox: diesel, petrol, electric, hybrid, manual, automatic
  condition, state: new, used, refurbished, mint, damaged
  class, cabin, fare type: first, second, economy, business, standard, sleeper
  genre, category: horror, comedy, drama, thriller, western, documentary, romance, science fiction, fantasy
  order, position, turn: first, second, third, fourth, last
  grade, band, energy class: A, B, C, D, E
  plan, package: Go, One, More, Plus, Now, Home, Best
  flavour, taste: sweet, dry, spicy, mild, bitter, fruity, smoky, sour
kind: |
  type, kind, category: hostel, cottage, villa, chalet, campsite, lodge, motel, apartment, bungalow, yurt
  type, venue: cafe, bakery, diner, bistro, brewery, canteen, tavern, nightclub, wine bar, tea room
  type, kind, product: sofa, lamp, wardrobe, bookcase, stool, mirror, rug, armchair, cabinet
  type, vehicle, body: van, estate, saloon, hatchback, scooter, minibus, convertible, pickup truck
  category, type, service: dentist, pharmacy, library, florist, barber, optician, garage, launderette, zoo, aquarium, castle, garden
place: |
  area, district, region, part of town, zone: north, south, east, west, centre, suburbs, old town, harbour
  area, side, location: north, south, east, west, centre
  near, landmark, nearest stop: Airport, Cathedral, University, Market, Stadium, Beach, Lighthouse, Town Hall, Bridge, Lake, Arena
  neighbourhood, quarter, campus: Docklands, Uptown, Riverside, Hillside, Westgate, Kings Park, Mill Lane, Soho
town: |
  city, town, location, branch, country: Leeds, Bath, Porto, Lyon, Oslo, Denver, Perth, Kyoto, Turin, Graz, Cork, San Diego, New Haven, Ghent, Quito, Austin, Bergen, Dover
extra: |
  music, entertainment: blues, techno, reggae, folk, karaoke, opera, salsa, live bands, punk
  activity, sport, subject: yoga, pottery, tennis, climbing, chess, sailing, painting, boxing, algebra, archery
  drinks, speciality, menu: cider, whisky, smoothies, espresso, pancakes, oysters, dumplings, noodles, waffles
  facilities, amenities, extras, features: sauna, balcony, fireplace, lockers, showers, playground, terrace, catering, bluetooth
  topping, ingredient, filling: mushrooms, olives, garlic, chicken, peanuts, cheese, tofu, onions, ham
maker: |
  brand, maker, manufacturer, make: Acme, Nokia, Volvo, Bosch, Canon, Lenovo, Fiat, Yamaha, Zentor, Philips, Kestrel
  teacher, author, doctor, host, operator: Jensen, Patel, Okafor, Dr Moreau, Silva, Anna Berg, Tanaka, Novak, Murphy
flag: |
  garden, balcony, lift, sauna, dishwasher, garage, terrace, projector, warranty, touchscreen, kitchen, creche
  parking, wifi, breakfast, delivery, heating, air conditioning, wheelchair access, outdoor seating, has_pool, has_gym
  internet, live music, takeaway, storage, insurance, subtitles, sea view, free cancellation, offers_catering
allowed: |
  dogs allowed, pets allowed, smoking allowed, allows_children, kids allowed, bikes allowed, accepts_cards, cats welcome
  pets, dogs, smoking, pet friendly, child friendly, dog friendly
quality: |
  waterproof, foldable, furnished, organic, is_refundable, wireless, accessible, heated, is_vegan, gluten free, portable, in stock
count: |
  stars, rating, star rating: 1, 2, 3, 4, 5
  bedrooms, rooms, bathrooms, beds, doors, shelves, floors, gears, cores, lanes, berths: 1, 2, 3, 4, 5, 6
money: |
  price, cost, fee, rent, fare, rate, price per night: €, £, $
measure: |
  distance: km, miles
  weight: kg, g
  duration, length, runtime: min
  memory, storage, ram: GB
  battery, warranty: hours, months
  height, width: cm
party: |
  people, guests, persons, tickets, seats, passengers, party size, adults: 1, 2, 3, 4, 5, 6, 7, 8
length: |
  nights, stay, days: 1, 2, 3, 4, 5, 6, 7
day: |
  day, weekday, day of week, open on: Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday
  day, date: today, tomorrow, in 2 days
part: |
  time, time of day, session, period: morning, afternoon, evening, night
ends: |
  origin / destination, from / to, departure / destination, departure / arrival, pickup / dropoff, start / end, source / dest
times: |
  departure / arrival, leave / arrive, leaveAt / arriveBy, departs / arrives, start / end, departure time / arrival time
facts: >-
  phone, address, postcode, website, email, opening hours, description, owner, price, entrance fee, duration, weight, barcode,
  capacity, platform, deposit, dress code, manager, year, model number, fax, dimensions, calories, gate, phone, address, phone
topics: >-
  hostel, ferry, coach, cinema, spa, gym, flight, bar, cafe, concert, tour, campsite, dentist, museum, apartment, shop
rides: shuttle, minicab, ride, car, transfer, rickshaw
