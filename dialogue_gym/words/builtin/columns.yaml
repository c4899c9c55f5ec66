# How simulated users speak of each kind of column, in the notation of speech.yaml.
#
# A value is of the first kind that suits it: `names` must match the column's name, in lower case with spaces, and
# `values` the value. `bound` and `task` must be the column's and the domain's. A kind without `names` only serves others,
# which are `like` it. Every kind is like `any`, which is also that of a value that nothing suits.
#
# Items are said in the order of their `rank`. The `topic` decides the verb: one looks for a `search`, travels a
# `journey` or a `ride`, and books a `detail`. `link` leads a reference to another domain. The rest are roles:
#   noun, pre, post  the item as a noun, before one, and after one      pred    after "it should"
#   short            by itself, as an answer                            the_slot  the slot, in a list
#   opener, wish, answer, further, check, denial, ask, indifferent      a whole sentence of this item alone
#   next             in place of `post`, straight after an item of the rank before: "the 5th of may"
#   np, where        parts that other roles share
# The column's name gives $slot, $a_slot, $is and $unit ("star" or "stars"), and the value $a_value ("a cafe", "wifi").
# That of a yes-or-no column gives $does, $lacks, $whether, $np ("have a pool"), $where ("with a pool") and $unit (its opposite).

# Nouns for a table's entities. A table that is named after one is of such things, and so is a `type` that is one.
things: >-
  apartment appointment attraction bag bakery bar beach bed bicycle bike bistro boat boathouse book bungalow bus cabin cafe
  camera campsite car castle cat chair church cinema clinic club college computer concert cottage course dentist desk doctor dog
  dress event ferry film flat flight gallery game garden guesthouse guitar gym hike hospital hostel hotel house inn jacket job
  lamp laptop library market monitor motel movie museum nightclub park pet pharmacy phone plant playground pool printer product
  pub recipe resort restaurant room school shirt shop smartphone sofa spa store studio swimmingpool tablet taxi television tent
  theater theatre tour toy trail train tv van villa watch wine zoo
other_things: {railway: train, rail: train, airline: flight, properties: property}
further_words: >-
  place spot allow allows welcome welcomes accept accepts include includes provide provides serve serves offer offers require
  requires has have be does not no an same number nights part town range booking reservation my as by at

kinds:
  any:
    rank: 80
    topic: search
    link: with
    np: $value as (the|its) $slot
    where: ""
    post: where the $slot $is $value
    pred: have $np
    short: $value (for|as) the $slot
    the_slot: the $slot
    opener: |
      $frame
      [rough] $rough_inform
    wish: |
      $frame
      the $slot $should be $value.
      [plain,polite,chatty] $i_want the $slot to be $value.
      [rough] $rough_inform
    answer: |
      $value $please.
      [plain,polite,chatty] $wish
      [polite,chatty] $value would be $fine.
      [rough] $value (please||)
      [rough] $rough_inform
    further: $rough_inform_again
    check: |
      $is (the|its) $slot $value?
      [plain,polite,chatty] (and|so|) (the|its) $slot $is $value, (right|correct)?
      [rough] $rough_confirm
    denial: |
      [terse] not $short.
      [plain,polite,chatty] (i don't want|i didn't say|i didn't ask for|i did not mean) $short.
      [rough] $rough_deny
    ask: &request |
      $request
      [rough] $rough_request
    indifferent: |
      [terse] any $slot (is fine|will do|).
      [terse,plain,polite,chatty] (i don't (care|mind) about|i have no preference (about|on)) the $slot.
      [plain,polite] the $slot $is not important.
      [chatty] i'm (not fussy|not bothered|easy|flexible) about the $slot.
      [rough] $rough_dontcare
  # Those whose values speak for themselves
  known:
    short: $value
    answer: $reply
    wish: |
      $frame
      [terse] $short $please.
      [plain,polite,chatty] $filler it $should $pred.
      [plain,polite,chatty] $i_want it to $pred $please.
      [rough] $rough_inform
  being:
    like: known
    rank: 40
    post: $where
    pred: be $where
    short: $where
    check: |
      $is_it $where?
      [plain,chatty] (and|so|) it's $where, (right|is it|isn't it)?
      [rough] $rough_confirm
    denial: |
      [terse] not $where.
      [plain,polite,chatty] (i don't want it|it shouldn't be|i didn't say) $where.
      [rough] $rough_deny
  having:
    like: known
    rank: 60
    post: with $np
    short: $np
    check: |
      $does_it have $np?
      [rough] $rough_confirm
  reference: {like: being, short: $value}
  has:
    rank: 70
    post: $where
    pred: $np
    short: $where
    wish: |
      $frame
      it $should $np.
      [plain,polite,chatty] $i_want it to $np.
      [rough] $rough_has
    opener: |
      $frame
      [rough] $rough_has
    answer: $wish
    further: $rough_has
    check: &whether |
      $whether?
      [plain,polite,chatty] (do you know|can you tell me|could you check) (if|whether) it $does?
      [rough] $rough_whether
    ask: *whether
    denial: |
      it (shouldn't|must not) $np.
      [rough] $rough_lacks
    indifferent: |
      (i don't (care|mind)|it doesn't matter) (whether|if) it $does (or not|).
      [rough] $rough_dontcare
  lacks:
    like: has
    rank: 71
    post: $unit
    pred: not $np
    short: $unit
    wish: |
      $frame
      [plain,polite,chatty] (it (shouldn't|should not)|i don't want it to) $np.
      [rough] $rough_lacks
    opener: |
      $frame
      [rough] $rough_lacks
    further: $rough_lacks
    check: |
      (so|and|) it $lacks, (right|correct)?
      [rough] $rough_whether
    denial: |
      it $should $np.
      [rough] $rough_has

  # What is looked for
  thing:
    like: known
    names: type|kind|category|sort|venue|(venue|place|property|accommodation|business) type
    values: (\w+ )?THING
    rank: 1
    noun: $value
    post: that is a $value
    pred: be a $value
    short: a $value
    wish: |
      $frame
      [rough] $rough_inform
    check: |
      $is_it a $value?
      [rough] $rough_confirm
    ask: |
      $request
      [plain,polite,chatty] what $slot (of place|) is it?
      [rough] $rough_request
  lodging: {like: thing, names: domain, values: hotel, rank: 0, noun: (hotel|hotel|place to stay), short: (a place|somewhere) to stay}
  dining: {like: thing, names: domain, values: restaurant, rank: 0, noun: (restaurant|restaurant|restaurant|place to eat)}
  cab: {like: thing, names: domain, values: taxi, rank: 0, topic: journey, noun: "{taxi|taxi|cab}"}
  transport: {like: thing, names: domain, values: train|bus|flight|ferry, rank: 0, topic: journey}
  police: {like: thing, names: domain, values: police, rank: 0, noun: police station, short: the police}
  domain: {like: thing, names: domain, rank: 0}
  named:
    like: being
    names: named|name
    rank: 20
    where: (called|called|named) $value
    short: $value
    wish: &named |
      $frame
      [plain,polite,chatty] (i'm looking for|i'd like some information about|i'm interested in) $value.
      [rough] $rough_inform
    opener: *named
    ask: |
      $request
      what (is it|was it) called?
      [rough] $rough_request
  adjective:
    like: being
    rank: 75
    pre: $value
    where: $value
    post: that is $value
    short: (something|) $value
  moderate:
    like: adjective
    names: &price price|price ?range|pricing|cost|budget|price (level|band|category)
    values: moderate
    rank: 10
    link: in
    pre: (moderately priced|moderately priced|$value)
    where: (moderately priced|in the $value price range)
    post: in the $value price range
    short: ($value|something moderately priced|the $value price range)
    ask: &cost |
      $request
      $request
      how (expensive|pricey) is it?
      [rough] $rough_request
  price level:
    like: moderate
    names: *price
    values: cheap|expensive|budget|affordable|inexpensive|luxury|premium|mid.?range|upscale
    pre: $value
    where: ($value|$value|in the $value price range)
    short: ($value|something $value|the $value price range)
  cuisine:
    like: having
    names: food|cuisine|(food|cuisine) type|(type|kind) of food
    values: .*(an|ese|ish|ch|thai|greek|ic|fusion|halal|kosher|swiss|ern|al|i)
    rank: 45
    slot: (cuisine|kind of food|type of food)
    pre: $value
    np: $value (food|food|cuisine)
    post: (serving|that serves) $np
    pred: serve $np
    short: ($value|$np)
    wish: |
      $frame
      $filler $i_want $np $please.
      [terse] $np $please.
      [plain] it $should $pred.
      [chatty] (i'm in the mood for|i feel like|i really fancy) $np.
      [rough] $rough_inform
    check: |
      ($does_it|do they) $pred?
      [rough] $rough_confirm
    ask: |
      $request
      what $slot (do they|does it) serve?
      [rough] $rough_request
  dish: {like: cuisine, names: food|cuisine|(food|cuisine) type|dish, pre: "", np: $value}
  drinks:
    like: dish
    names: drinks?
    slot: ""
    rank: 46
    post: (serving|that serves|that does) $value
    ask: |
      what (kind of|) drinks (do they|does it) (serve|have)?
      [rough] $rough_request
  meal: {like: being, names: (good ?for ?)?meal, values: breakfast|brunch|lunch|dinner, rank: 47, where: good for $value, post: for $value}
  music:
    like: cuisine
    names: music
    slot: kind of music
    rank: 47
    pre: ""
    np: $value music
    post: (that plays|playing|with) $np
    pred: play $np
    ask: |
      $request
      what $slot (do they|does it) play?
      [rough] $rough_request
  compass:
    like: being
    names: &area area|district|neighbou?rhood|part of town|location|region|zone|borough|quarter
    values: (north|south)?.?(east|west)?|cent(re|er)
    rank: 30
    link: in
    where: in the $value (|||of town|of the city)
    short: (in|) the $value (||of town)
    ask: |
      $request
      (what|which) $slot is it in?
      [rough] $rough_request
  waterside: {like: compass, names: *area, values: \w+side|\w+front|harbou?r|old town|central, where: in the $value area, short: the $value area}
  district: {like: compass, names: *area, where: in ($value|$value|the $value area), short: (in|) $value}
  city: {like: district, names: city|town|country|state|county|village|province, rank: 31, where: in $value}
  landmark:
    like: being
    names: near|nearby|landmark|close to
    rank: 32
    link: near
    where: (near|near|close to|not far from) the $value
    ask: |
      what is it (near|close to)?
      [plain,polite,chatty] (do you know|can you tell me) what it's (near|close to)?
      [rough] $rough_request
    indifferent: |
      (i don't (care|mind)|it doesn't matter) what it's near.
      [rough] $rough_dontcare
  address:
    like: being
    names: address|street address
    where: at $value
    ask: |
      $request
      $request
      $request
      where is it (exactly|)?
      [rough] $rough_request
  phone: {names: phone|telephone, slot: phone number}
  stars:
    like: having
    names: stars|star rating
    values: \d(\.\d)?
    rank: 55
    pre: $value-star
    np: ($value $unit|a $value-star rating)
    ask: |
      how many stars (does it have|has it got)?
      [plain,polite,chatty] (do you know|can you tell me) how many stars it has?
      [rough] $rough_request
    indifferent: |
      any number of stars (is fine|will do).
      (i don't (care|mind)|it doesn't matter) how many stars it has.
      [rough] $rough_dontcare
  brand: {like: being, names: brand|make|maker|manufacturer|producer|publisher, rank: 35, pre: $value, where: (from|made by) $value, short: $value}
  author: {like: being, names: author|artist|writer|composer|designer|band, rank: 35, where: by $value, short: (something by|) $value}
  director: {like: author, names: director, where: directed by $value}
  colour: {like: adjective, names: colou?r, rank: 12, post: in $value}
  material: {like: being, names: (.* )?(material|fabric), rank: 36, pre: $value, where: made of $value, short: $value}
  language: {like: being, names: language, where: in $value, short: $value}
  year: {like: being, names: year|release year|released, values: '\d{4}', where: from $value, short: $value}
  size: {like: adjective, names: size, values: (extra.)?(small|large)|big|tiny|compact|huge, rank: 11}
  labelled: {like: being, names: size, where: in size $value, short: size $value}
  quality: {like: adjective, names: difficulty|condition|level|style|fuel|fuel type|transmission|gearbox, values: '[a-z-]+(ic|al|ed|ate|ern|y|ive)|new|hard|petrol|diesel|hybrid', rank: 13}
  genre: {like: being, names: genre|category|family|series|range|collection, values: '\D+', where: in the $value $slot, short: $value}
  range: {like: genre, names: .* (range|class|category|band), values: '\D+', short: the $value $slot}
  sort: {like: genre, names: type|kind|sort, values: '[a-z]{3,}', rank: 37, pre: $value, where: of the $value $slot}
  amenity:
    like: having
    names: services|amenities|features|facilities|extras|equipment
    rank: 65
    np: $a_value
    ask: |
      what $slot (does it have|are there|are available)?
      [rough] $rough_request

  # Journeys
  going:
    like: being
    topic: journey
    wish: |
      $frame
      [rough] $rough_inform
    denial: |
      [terse] not $where.
      [plain,polite,chatty] (i'm not (going|travelling)|i don't want to (go|travel)|i didn't say) $where.
      [rough] $rough_deny
  leaving:
    like: going
    rank: 94
    post: ", leaving $where"
    pred: leave $where
    short: leaving $where
    wish: |
      [terse] leaving $where.
      $filler $i_want to (leave|depart|set off) $where $please.
      [plain,polite] it $should (leave|depart) $where.
      [plain,chatty] i'll be leaving $where.
      [rough] $rough_inform
    opener: $wish
    answer: &when |
      $where $please.
      [plain,polite,chatty] $wish
      [rough] $value (please||)
      [rough] $rough_inform
    check: |
      $does_it $pred?
      [rough] $rough_confirm
    denial: |
      i don't want to $pred.
      [rough] $rough_deny
  arriving:
    like: leaving
    rank: 98
    post: ", arriving $where"
    pred: arrive $where
    short: arriving $where
    wish: |
      [terse] arriving $where.
      $filler $i_want to (arrive|get there|be there) $where $please.
      [plain,polite] it $should arrive $where.
      [plain,chatty] i (have|need) to (arrive|be there) $where.
      [rough] $rough_inform
  leave bound:
    like: leaving
    names: &leave (depart(ure|s)?|leaves?|dep)( at| time| hour)?
    bound: time
    rank: 96
    where: $value
    ask: |
      $request
      (when|what time) does it (leave|depart)?
      [rough] $rough_request
  arrive bound:
    like: arriving
    names: &arrive (arrival|arrives?|arr)( by| at| time| hour)?
    bound: time
    rank: 100
    where: $value
    ask: |
      $request
      (when|what time) does it arrive?
      [rough] $rough_request
  leave clock: {like: leave bound, names: *leave, values: &clock '\d\d?[:.]\d\d.*|night|noon|midnight', where: at $value}
  arrive clock: {like: arrive bound, names: *arrive, values: *clock, where: at $value}
  leave part: {like: leave bound, names: *leave, values: &part morning|afternoon|evening|am|pm, where: in the $value}
  arrive part: {like: arrive bound, names: *arrive, values: *part, where: in the $value}
  leave soon: {like: leaving, names: &leave_day (departure|leave|travel) (date|day), values: &soon today|tomorrow|tonight|(in|next|this) .*, where: $value}
  leave day: {like: leaving, names: *leave_day, where: on $value}
  arrive soon: {like: arriving, names: &arrive_day arrival (date|day), values: *soon, where: $value}
  arrive day: {like: arriving, names: *arrive_day, where: on $value}
  origin:
    like: going
    names: origin|from|departure|source|(departure|origin|from) (city|station|airport|place)
    rank: 21
    where: from $value
    wish: |
      $frame
      (i'm|i'll be|i am) (leaving|departing|starting|coming) from $value.
      [rough] $rough_inform
    answer: &place |
      ($value|$where) $please.
      [plain,polite,chatty] $wish
      [rough] $value (please||)
      [rough] $rough_inform
    check: |
      $does_it (leave|go|depart) from $value?
      [rough] $rough_confirm
  destination:
    like: going
    names: destination|to|(destination|arrival|to) (city|station|airport|place)
    rank: 22
    where: to $value
    wish: |
      $frame
      (i'm (going|heading|headed)|i need to get) to $value.
      [rough] $rough_inform
    answer: *place
    check: |
      $does_it go to $value?
      [rough] $rough_confirm
  class: {like: going, names: class|(travel|ticket) class, rank: 23, pre: $value class, where: in $value class, short: $value class}
  vehicle: {like: going, names: train type, topic: ride, rank: 24, where: on (the|a) $value (train|), short: (the|a) $value (train|), check: "$is_it a $value (train|)?\n[rough] $rough_confirm"}
  running order:
    like: going
    names: order( number)?
    values: first|second|third|fourth|fifth|last
    topic: ride
    rank: 25
    where: on the $value (one|service|departure) of the day
    short: the $value one (of the day|)
    indifferent: |
      (i don't (care|mind)|it doesn't matter) which one of the day it is.
      [rough] $rough_dontcare

  # Bookings and appointments
  detail:
    like: going
    topic: detail
    answer: |
      $reply
      $reply
      [terse,plain] $where $please.
    denial: |
      [terse] not $where.
      [plain,polite,chatty] (i don't want it|it's not|i didn't say) $where.
      [rough] $rough_deny
  pickup: {like: leaving, names: time, values: leave at .*, where: "", post: ", to $value", pred: $value, short: to $value, wish: "$i_want to $value $please.", answer: $wish, check: "$does_it $value?", denial: "i don't want to $value."}
  dropoff: {like: pickup, names: time, values: arrive by .*}
  people:
    like: detail
    names: (number of )?(people|persons|guests|passengers|adults)|party size
    values: '[2-9]|\d\d+'
    rank: 90
    link: for
    where: for $value (people|people|people|of us)
    short: $value people
    wish: |
      $frame
      [plain,polite,chatty] there (will be|are) $value of us.
      [rough] $rough_inform
  person: {like: detail, names: (number of )?(people|persons|guests|passengers|adults)|party size, values: "1", rank: 90, link: for, where: for (just|) $value person, short: (just|) $value person}
  night: {like: detail, names: &stay stay|(number of )?nights, values: "1", rank: 91, link: for, where: for $value night, next: and $value night, short: (just|) $value night}
  nights: {like: night, names: *stay, values: \d+, where: for $value nights, next: and $value nights, short: $value nights}
  tickets: {like: detail, names: tickets|seats|rooms, task: book, values: \d+, rank: 90, link: for, where: for $value $unit, short: $value $unit}
  soon: {like: detail, names: &day day|date|weekday|day ?of ?(the )?week, values: *soon, rank: 82, link: "on", where: for $value, short: $value}
  day of month: {like: detail, names: day ?of ?(the )?month, task: schedule, rank: 83, where: on the $value, next: the $value, short: the $value}
  day: {like: detail, names: *day, values: '.*\D.*', rank: 82, link: "on", where: on $value, short: $value}
  month: {like: detail, names: month, values: \D+, rank: 84, where: in $value, next: of $value, short: $value}
  week: {like: detail, names: week, values: \d+, rank: 88, where: (in|during) week $value, short: week $value}
  part of day: {like: detail, names: &time time|time of day|hour, values: *part, rank: 86, link: at, where: in the $value, short: the $value}
  clock: {like: detail, names: *time, values: *clock, rank: 87, link: at, where: at $value, short: $value}

  # Amounts
  price bound:
    like: known
    names: &money (.* )?(price|cost|fare|fee|rent)( per \w+)?
    bound: amount
    rank: 72
    post: (for|that costs|costing|priced at) $value
    pred: cost $value
    short: ($value|a $slot of $value)
    check: |
      $does_it cost $value?
      [rough] $rough_confirm
    ask: |
      $request
      $request
      how much (is it|does it cost)?
      [rough] $rough_request
  exact price: {like: price bound, names: price|cost|fare|fee|rent, values: '\D?\d.*'}
  count bound:
    like: having
    names: (?!.* of )(?!.*(ss|us|is)$).*s
    bound: amount
    values: \D*\d+
    np: $value
    ask: |
      how many $unit does it have?
      [rough] $rough_request
  amount bound: {like: having, names: .*, bound: amount, np: a $slot of $value, short: $np, answer: &amount "$value $please.\n[plain,polite,chatty] $wish\n[rough] $rough_inform"}
  time bound: {names: .*, bound: time}
  count: {like: count bound, names: number of .*|(?!.* of )(?!.*(ss|us|is)$).*s, values: \d+, np: $value $unit, answer: *amount}
  number: {like: amount bound, names: .*, values: '[^\w\s]?\d[\d.,]*( ?[^\d\s]+)?'}
  graded:
    like: having
    names: .*
    values: (very )?(low|medium|high|small|large|big|short|long|good|great|excellent|poor|standard|basic|exceptional|light|heavy|average|full)
    np: (a|a) $value $slot
    answer: *amount
