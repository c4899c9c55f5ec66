version: 1
name: outing
domains:
  cafe:
    slots: {area: {constraint: true}, phone: {requestable: true}}
    entities:
      - {name: Alba, area: north, phone: 555 0101}
      - {name: Bruno, area: south, phone: 555 0102}
  park:
    slots: {area: {constraint: true}, gate: {requestable: true}}
    entities:
      - {name: Long Meadow, area: South, gate: Mill Lane}
      - {name: High Wood, area: North, gate: Kiln Road}
taxi: {between: [cafe, park], cars: [red van]}
links:
  - {same: [cafe-area, park-area], chance: 1}
goals: {sizes: [0, 1], weights: {cafe: 2}, taxi: 0.5, by_reference: 0.4, returns: 0.1}
max_turns: 40
