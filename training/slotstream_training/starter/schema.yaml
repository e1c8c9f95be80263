# What the tracker listens for. Edit it, then run `slotstream train` on this folder.
slots:
  # A list is a closed set of values. Case, plurals and small typos need no synonyms.
  pizza:
    description: kind of pizza
    values: [margherita, pepperoni, hawaiian, vegetarian, four cheese, mushroom]
    synonyms:
      hawaiian: [ham and pineapple]
      vegetarian: [veggie, veg]
      four cheese: [quattro formaggi]
    # What people call the slot itself.
    names: [pizza, topping, flavour]
    # How your own bot asks for it.
    questions: ["Which pizza would you like?", "What would you like on it?"]
  size:
    description: pizza size
    values: [small, medium, large]
    synonyms:
      small: [personal, little]
      medium: [regular]
      large: [big, family size]
    questions: ["What size would you like?", "Small, medium or large?"]
  count:
    description: number of pizzas
    type: number
    names: [quantity]
    questions: ["How many would you like?", "How many pizzas?"]
  time:
    description: delivery time
    type: time
    questions: ["When would you like it?", "What time should we deliver?"]
  # A boolean's names are the thing that is wanted or not.
  dip:
    description: whether the order includes a garlic dip
    type: boolean
    names: [garlic dip, a dip]
    questions: ["Would you like a garlic dip with that?"]
  # Text is copied from the words as they stand. The examples below show what it looks like.
  address:
    description: delivery address
    type: text
    questions: ["Where should we deliver it?", "What's the address?"]

# What a user may ask about.
requestable: [price]

# Sentences as your users say them, with each value marked as [words](slot). Training swaps other values in.
examples:
  - "[two](count) [large](size) [pepperoni](pizza) pizzas please"
  - "I'd like [three](count) [small](size) [margherita](pizza) pizzas for [7 pm](time)"
  - "can I order a [medium](size) [hawaiian](pizza)"
  - "a [large](size) [mushroom](pizza) pizza [with garlic dip](dip)"
  - "[two](count) [large](size) ones for [half past six](time) please"
  - "get me [four](count) [veggie](pizza) pizzas"
  - "we'll have [2](count) of the [four cheese](pizza)"
  - "I want [five](count) pizzas"
  - "deliver it to [12 Mill Road](address)"
  - "send it to [7 Station Street](address) at [8:15 pm](time)"
  - "a [small](size) [pepperoni](pizza) to [140 Park Avenue](address) please"
  - "[21 High Street](address)"
  - "it's [9 Elm Grove](address)"
  - "I live at [3 Orchard Close](address)"
  - "we're at [58 Victoria Lane](address), can you get here by [noon](time)"
  - "the address is [305 London Road](address)"
  - "[two](count) [medium](size) pizzas for [44 Kings Way](address)"
  - "bring it to [16 Church Hill](address)"
  - "[5 Market Square](address), by [nine](time) if you can"
  - "can you deliver to [Flat 2 Albion House](address)"
  - "drop [three](count) [hawaiian](pizza) pizzas at [27 West End Drive](address)"
  - "I'd like to order a pizza"
