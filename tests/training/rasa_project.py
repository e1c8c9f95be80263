"""A model-written Rasa 3 project that uses each thing the import reads, and some that it cannot."""

DOMAIN = """\
version: "3.1"
intents: [greet, book, inform]
entities:
  - city:
      roles: [from, to]
  - cabin
  - airline
  - seats
  - time
  - pet
slots:
  origin:
    type: text
    mappings:
      - {type: from_entity, entity: city, role: from}
  destination:
    type: text
    mappings:
      - {type: from_entity, entity: city, role: to}
  cabin:
    type: categorical
    values: [economy, Business]
    initial_value: economy
    mappings:
      - {type: from_entity, entity: cabin}
  seats:
    type: text
    mappings:
      - {type: from_entity, entity: seats}
  travel_date:
    type: any
    mappings:
      - {type: from_entity, entity: time}
  insured:
    type: bool
    mappings:
      - {type: from_intent, intent: affirm, value: true}
  logged_in:
    type: bool
    mappings:
      - type: custom
forms:
  trip_form:
    required_slots: [origin, destination]
responses:
  utter_greet:
    - text: Hello!
  utter_ask_origin:
    - text: Where from?
  utter_ask_trip_form_destination:
    - text: Where to?
    - text: Where to from {origin}?
"""
NLU = """\
version: "3.1"
nlu:
  - intent: greet
    examples: |
      - hello
  - intent: book
    examples: |
      - from [Zürich]{"entity": "city", "role": "from"} to [NYC]{"entity": "city", "role": "to", "value": "New York"}
      - [two](seats) seats in [coach](cabin:economy) with [Skyway](airline)
      - [economy](cabin) or [first](cabin)
  - intent: inform
    examples:
      - text: "[3](seats) in [business][{\\"entity\\": \\"cabin\\"}]"
        metadata: {sentiment: neutral}
  - synonym: New York
    examples: |
      - the big apple
  - synonym: credit
    examples: |
      - credit card
  - lookup: city
    examples: |
      - Oslo
      - no
  - regex: booking_code
    examples: |
      - [A-Z]{6}
"""
STORIES = "stories:\n  - story: hello\n    steps:\n      - intent: greet\n"


def write_project(folder, files=None):
    for name, text in (
        files or {"domain.yml": DOMAIN, "data/nlu.yml": NLU, "data/stories.yml": STORIES}
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="")
    return folder
