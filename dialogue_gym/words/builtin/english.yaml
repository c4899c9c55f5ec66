# Lists of English words for the decoder. They hold in any domain.

# These may stand between a value and the word for its slot: "a rating of 4".
fillers: a an the of is be as for in on at

# A text rejects a value only if it has one of these.
negatives: >-
  allergic apart arent avoid away besides booked busy but cannot cant didnt dislike doesnt dont except forget hate holiday
  instead isnt neither never no non none nor not nothing nowhere other out rather shouldnt tied tired too unavailable
  vacation without wont working wouldnt wrong

# A typed wish that stands beside one of these is in doubt, unless the reading explains the word.
negations: >-
  apart arent avoid besides cannot cant couldnt didnt doesnt dont except hate isnt mustnt neither never no non none nor not
  nothing nowhere shouldnt unless wasnt without wont wouldnt

# Such a word of a slot's name does not name the slot in typed text.
qualifiers: allowed available friendly included free accessible permitted welcome required provided from to on at by

# The part that a slot plays in a sentence, by its name. domains/bounds/meanings.py has further names.
roles:
  start: origin, from, source, pickup, pick up, check in, checkin, outbound, opens, opening
  end: destination, dest, to, dropoff, drop off, check out, checkout, return, closes, closing
  party: people, persons, guests, adults, passengers, travellers, travelers, tickets, seats, diners, party, group, covers, of us
  length: nights, stay, days
  price: budget
  place: area, district, neighbourhood, neighborhood, location, region, zone, near, city, town, quarter

# By the kind of amount and the side. A doubled sign is for the utmost. "Cheapest" and the like follow from "cheaper".
comparatives:
  any <: less, fewer, lower, too many, too high
  any >: more, higher, greater, too few, too low
  times <: earlier, sooner, too late
  times >: later, too early
  times <<: first
  times >>: last
  prices <: less expensive, more affordable, too expensive, too dear, too pricey, too much
  prices >: more expensive
  prices <<: least expensive, most affordable, best price
  prices >>: most expensive

# A value or a name that has only such words counts only beside a word for its slot, or in answer to a question.
plain: >-
  a about after again all also am an and another any anything are as ask at away back be been before best better both
  but by bye call can check choice come could day did do does done dont else enough even ever fine for free from get give
  go good got great had has have he hello help her here hi him his home how i id if ill im in is it its just know last
  let like look make many may maybe me mean mind more most much must my n near need never new next nice no non none not
  nothing now number of off oh ok okay on once one only open option or other our out over own perfect place please right
  s said same sat say see she should show so some something sorry start still sun sure t take tell than thank thanks
  that the their them then there these they thing think this those time to too true false try type up us use very want was
  way we well were what when where which who why will with without work would y yes yet you your

# Further words that are never taken for a value that the domain lacks, or for a slip of the keys.
familiar: >-
  able actual afford afraid ago ahead almost alone already although always amazing anyone anyway appointment around
  arrive authentic available awesome awful bad beautiful because bed being below beside between big birthday bit book booked
  booking bother breakfast bring brother business busy buy called came cannot car catch celebrate certain change children choose
  city class clean close colleague colleagues comfortable coming cost couple cosy cozy craving current dad date daughter days
  dear decent delicious depart different dine dining dinner direct down drink during each early earlier earliest easy eat
  eating either enjoy evening every everyone exact example family fancy fantastic far fast favourite few find first
  fresh friend friendly friends front full fun further getting girlfriend glad going gonna grab guess guest guests guys half
  happy head heading hear hey high honest honestly hope hot hour hours house hungry husband idea important include inside
  instead interested into journey keen keep kid kids kind kinds large late later latest least leave leaving less light
  list listen little live lively local located location long looking lot love low lunch made main making matter meal meet
  meeting might minute minutes mood morning mother move mum myself name named nearby nearest neither night nights normal offer old
  ones order outside parents part particular partner party pay people per perhaps person pick places plan play playing
  popular possible possibly prefer pretty proper quality quick quickly quiet quite rather reach read ready real really
  reason recommend regular reservation reserve rest return romantic room rooms round run running says search seat second
  seem send serve served serves serving set several shall short side similar simple since single sister sit sleep slot small
  someone sometime somewhere son soon sort sound special specific spend spot stay staying stop street stuff style such
  suggest suitable super supper table taking talk tasty ten terrible their though thought three through ticket tickets
  till today together told tomorrow tonight top tour town traditional train trains travel travelling trip trying two under
  until usual value venue view visit visiting wait walk wanna wanted wants watch week weekend weeks went whether while whole
  wife wish within wonder wondering working worry worth year years yesterday

# A slot that is called by one of a line's names answers to them all.
slot_synonyms: |
  address, street address, postal address, addr, directions
  phone, phone number, telephone, telephone number, contact number, number
  postcode, post code, postal code, zip, zip code
  price range, price, prices, pricing, cost, budget, price bracket, price level, fare
  area, part of town, section of town, side of town, part of the city, district, neighbourhood, neighborhood, location, region
  food, cuisine, cooking
  stars, star rating, rating
  website, web site, url, homepage, web page
  email, e mail, email address
  colour, color
  brand, manufacturer, maker
  duration, length, running time, runtime, travel time, journey time
  opening hours, opening times, hours
  wifi, wi fi, internet
  parking, car park
  description, introduction
  name, id
  reference, reference number, confirmation number, booking number, booking reference, reference code, confirmation code
  fee, entrance fee, entry fee, admission, admission fee, cost, price

# Questions that ask for a slot without naming it.
questions:
  address: where is it, wheres it, where is that, wheres that, where are they, where is, where exactly, how do i get there, where can i find it, tell me where, what street, which street, whereabouts
  phone: how can i call, how do i call, how can i contact, how do i contact, how can i reach, call them, ring them
  price: how much, how much is, how much does, how much do, how much will, how much would, how much are, how expensive, how pricey, how cheap
  name: whats it called, what is it called, what was it called, which one is it, which one was it
  duration: how long
  weight: how heavy

# A value that is one of a line's words answers to them all, unless its slot has them as values of their own.
value_synonyms: |
  cheap, inexpensive, affordable, low cost, low price, low priced, budget, on a budget
  moderate, mid range, midrange, mid priced, medium, medium priced, reasonable, reasonably priced, average
  expensive, pricey, upmarket, upscale, high end, posh, luxury, luxurious, fine dining, costly
  centre, center, central, downtown, middle of town
  riverside, river, waterfront
  am, morning, before noon, before lunch
  pm, afternoon, after lunch
  bar, pub, somewhere to drink, place to drink, somewhere for a drink, place for a drink, go for a drink
  cafe, cafeteria, coffee shop, buffet car
  hotel, accommodation, lodging, place to stay, somewhere to stay, place to sleep, somewhere to sleep, a room
  restaurant, place to eat, somewhere to eat, something to eat, can i eat, can we eat, eatery, dinner, lunch, place to dine, places to eat
  guesthouse, guest house, bed and breakfast
  attraction, place to go, places to go, things to do, something to do, place to visit, places to visit, sights, sightseeing
  taxi, cab
  train, rail
  today, as soon as possible, asap, right now, right away, straight away
  vegetarian, veggie
  indian, curry
  seafood, fish
  barbecue, barbeque, bbq
  british, english
  theatre, theater
  cinema, movie theater, movies
  harbour, harbor, port
  grey, gray
  wifi, wi fi, internet
  bikes, bicycle, bicycles
  film, movie
  taxi, cab
  monday, mon
  tuesday, tue, tues
  wednesday, wed, weds
  thursday, thu, thur, thurs
  friday, fri
  saturday, sat
  sunday, sun
  january, jan
  february, feb
  march, mar
  april, apr
  june, jun
  july, jul
  august, aug
  september, sep, sept
  october, oct
  november, nov
  december, dec

# Where a slot has two of a line's values, someone who types another of them means that slot.
families: |
  african, american, arabic, argentinian, asian, australian, austrian, belgian, brazilian, british, cantonese, caribbean, chinese, cuban, danish, dutch, egyptian, ethiopian, european, filipino, french, german, greek, hungarian, indian, indonesian, irish, italian, jamaican, japanese, korean, lebanese, malaysian, mediterranean, mexican, middle eastern, north african, north american, south american, south indian, west african, west indian, eastern european, moroccan, nepalese, norwegian, pakistani, persian, peruvian, polish, portuguese, russian, scottish, spanish, swedish, swiss, thai, turkish, vietnamese, welsh, vegan, halal, kosher, sushi, pizza, tapas, burgers, steak
  north, south, east, west, northeast, northwest, southeast, southwest
  black, white, red, green, blue, yellow, orange, purple, pink, brown, grey, silver, gold
  monday, tuesday, wednesday, thursday, friday, saturday, sunday
  jazz, rock, pop, folk, classical, blues, reggae, techno, metal, punk, soul, rap, hip hop, disco, opera
