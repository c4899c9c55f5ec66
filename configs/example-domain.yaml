# A small domain to copy from; docs/own-domain.md explains every field.
#   dialogue-gym domain check configs/example-domain.yaml
#   dialogue-gym train --domain configs/example-domain.yaml
version: 1
name: pet-shelter
task: search

slots:
  species: {constraint: true, required: true}
  age: {constraint: true, requestable: true, weight: 2, values: [young, adult, senior]}
  size: {constraint: true, requestable: true, only_with: {species: [dog]}}
  indoor: {constraint: true, requestable: true, only_with: {species: [cat, rabbit]}}
  likes: {constraint: true, requestable: true}
  visit: {requestable: true}
  pen: {requestable: true}

goals:
  constraints: [1, 2]
  requests: [1, 2]
  no_match: 0.2

# Or the name of a CSV, JSON or SQLite file beside this one.
entities:
  - {name: Biscuit, species: dog, age: young, size: small, likes: [children, dogs], visit: "10:00", pen: 001}
  - {name: Juniper, species: dog, age: adult, size: large, likes: [dogs], visit: "10:30", pen: 002}
  - {name: Major, species: dog, age: senior, size: large, likes: [children, cats], visit: "11:00", pen: 003}
  - {name: Pickle, species: dog, age: adult, size: small, likes: [cats], visit: "11:30", pen: 004}
  - {name: Rusty, species: dog, age: young, size: medium, likes: [children], visit: "12:00", pen: 005}
  - {name: Tansy, species: dog, age: senior, size: medium, likes: [dogs, cats], visit: "12:30", pen: 006}
  - {name: Clove, species: cat, age: young, indoor: yes, likes: [children, cats], visit: "13:00", pen: 007}
  - {name: Domino, species: cat, age: adult, indoor: no, likes: [dogs], visit: "13:30", pen: 008}
  - {name: Marmalade, species: cat, age: senior, indoor: yes, likes: [children], visit: "14:00", pen: 009}
  - {name: Soot, species: cat, age: adult, indoor: yes, visit: "14:30", pen: 010}
  - {name: Nutmeg, species: rabbit, age: young, indoor: yes, likes: [children], visit: "15:00", pen: 011}
  - {name: Thistle, species: rabbit, age: adult, indoor: no, likes: [cats], visit: "15:30", pen: 012}
