# What a bot builder would write about the public corpora's slots, which list bare values only. Model-written.
# Case, punctuation, plurals, joined words and small typos need no entry: the matcher covers them.
# A slot takes the synonyms of those values that it has.

synonyms:
  centre: [center, central, downtown, middle of town, middle of the city, heart of town, heart of the city]
  north: [northside, northend]
  south: [southside, southend]
  east: [eastside, eastend]
  west: [westside, westend]
  moderate: [mid range, mid price, mid priced, middle range, medium, medium priced, reasonably priced,
             reasonable, reasonably, average price, average priced, averagely priced, fairly priced, modestly priced]
  cheap: [inexpensive, budget, affordable, low cost, low price, low priced, economical, bargain]
  expensive: [upscale, upmarket, high end, pricey, pricy, costly, fancy, posh, luxury, luxurious, high priced,
              fine dining]
  barbeque: [barbecue, bbq]
  asian oriental: [asian, oriental]
  north american: [american]
  corsica: [corsican]
  seafood: [fish]
  steakhouse: [steak]
  vegetarian: [veggie]
  gastropub: [gastro]
  molecular gastronomy: [molecular]
  modern eclectic: [eclectic]
  modern global: [global]
  middle eastern: [middle east]
  afghan: [afghani]
  portuguese: [portugese]
  cafe food: [cafe style]
  chinese takeaway: [chinese takeout]
  mexican tex mex: [mexican, tex mex]
  drinks and snacks only: [drinks and snacks]
  coffeeshop: [cafe, coffee house]
  pub: [bar]
  guesthouse: [bed and breakfast, b and b, bnb, guest home]
  architecture: [architectural]
  boat: [boating, punting, boat ride]
  cinema: [movie theatre, movie theater, movie]
  concert hall: [concert, music venue, music hall]
  entertainment: [entertaining]
  multiple sports: [sports, mutliple sports, multi sports]
  museum: [art gallery]
  nightclub: [club, nightlife, clubbing]
  swimming pool: [pool, swimming, swim]
  theatre: [theater]
  london kings cross: [kings cross, kings crossing, london kings]
  london liverpool street: [liverpool street, london liverpool]
  birmingham new street: [birmingham]
  stansted airport: [stansted]
  bishops stortford: [stortford]
  huntingdon marriott hotel: [huntington, huntington marriott, huntington marriott hotel]
  billig: [günstig, preiswert, preisgünstig]
  mäßig: [moderat, mittlere preisklasse, mittelpreisig]
  teuer: [gehoben, hochpreisig]
  zentrum: [innenstadt, stadtmitte, stadtzentrum, zentral]
  norden: [nördlich, nord]
  süden: [südlich, süd]
  osten: [östlich, ost]
  westen: [westlich, west]
  italiänisch: [italienisch]
  östereichisch: [österreichisch]
  polisch: [polnisch]
  economico: [a buon mercato, poco costoso]
  moderato: [prezzo medio, fascia media]
  caro: [costoso, di lusso]
  centro: [centrale]
  nord: [settentrionale]
  sud: [meridionale]
  ovest: [occidentale]

# WOZ 2.0, DSTC2 and DSTC3.
restaurants:
  food:
    description: the kind of food that the restaurant serves
    names: [food, cuisine, kind of food, type of food]
  area:
    description: the part of town that the place is in
    names: &area-names [area, part of town, side of town, part of the city, location, neighbourhood,
                        neighborhood, district, anywhere]
  pricerange:
    description: how cheap or expensive the place is
    names: &price-names [price range, price, pricing, cost]
  name: {description: the name of the restaurant, names: [name, called, named]}
  near: {description: a landmark that the place should be close to, names: [near, close to]}
  type: {description: the kind of venue, names: [venue, kind of place, type of place]}
  hastv: {description: whether the place has a television, type: boolean, names: [tv, television]}
  hasinternet:
    description: whether the place has an internet connection
    type: boolean
    names: [internet, wifi]
  childrenallowed: {description: whether children are welcome, type: boolean, names: [children, kids]}
  essen: {description: die Art der Küche, names: [essen, küche, speisen]}
  gegend: {description: der Stadtteil des Restaurants, names: [gegend, stadtteil, teil der stadt, lage, bereich]}
  preisklasse: {description: wie billig oder teuer das Restaurant ist, names: [preisklasse, preis, preisspanne]}
  cibo: {description: il tipo di cucina, names: [cibo, cucina]}
  prezzo: {description: quanto è economico o caro il ristorante, names: [prezzo, fascia di prezzo, costo]}

# Slots that are spelt alike in two languages.
restaurants-it:
  area: {description: la zona della città, names: [area, zona, parte della città, quartiere]}

multiwoz:
  attraction-area: {description: the part of town of the attraction to visit, names: *area-names}
  attraction-name: {description: the name of the attraction to visit, names: [attraction, called, named]}
  attraction-type:
    description: the kind of attraction to visit
    names: [type, kind of attraction, attraction, place to go, places to go]
  hotel-area: {description: the part of town of the hotel, names: *area-names}
  hotel-bookday: {description: the day of checking in to the hotel, names: [day, starting, check in]}
  hotel-bookpeople:
    description: how many people stay at the hotel
    type: number
    values: &counts [1, 2, 3, 4, 5, 6, 7, 8]
    names: [people, person, guests, adults, of us]
  hotel-bookstay:
    description: how many nights the hotel stay lasts
    type: number
    values: *counts
    names: [nights, night, days, how long]
  hotel-internet:
    description: whether the hotel has free internet
    type: boolean
    names: [internet, wifi, wi fi, wireless]
  hotel-name: {description: the name of the hotel, names: [hotel, called, named]}
  hotel-parking: {description: whether the hotel has free parking, type: boolean, names: [parking, car park]}
  hotel-pricerange: {description: how cheap or expensive the hotel is, names: *price-names}
  hotel-stars:
    description: the star rating of the hotel
    type: number
    values: [0, 1, 2, 3, 4, 5]
    names: [stars, star, rating, rated]
  hotel-type:
    description: whether the place to stay is a hotel or a guesthouse
    names: [type, place to stay, lodging, accommodation]
  restaurant-area: {description: the part of town of the restaurant, names: *area-names}
  restaurant-bookday: {description: the day of the table booking, names: [day]}
  restaurant-bookpeople:
    description: how many people the table is for
    type: number
    values: *counts
    names: [people, person, table for, party, diners, of us]
  restaurant-booktime: {description: the time of the table booking, type: time, names: [time]}
  restaurant-food:
    description: the kind of food that the restaurant serves
    names: [food, cuisine, kind of food, type of food]
  restaurant-name: {description: the name of the restaurant, names: [restaurant, called, named]}
  restaurant-pricerange: {description: how cheap or expensive the restaurant is, names: *price-names}
  taxi-arriveby:
    description: the time by which the taxi must arrive
    type: time
    names: &arrive-names [arrive, arriving, arrival, get there, be there]
  taxi-departure: {description: where the taxi picks up, names: [from, pick up, picked up, departure]}
  taxi-destination: {description: where the taxi goes to, names: [destination, going to, drop off, take me]}
  taxi-leaveat:
    description: the time at which the taxi leaves
    type: time
    names: &leave-names [leave, leaving, depart, departing, departure time]
  train-arriveby: {description: the time by which the train must arrive, type: time, names: *arrive-names}
  train-bookpeople:
    description: how many train tickets to book
    type: number
    values: *counts
    names: [tickets, ticket, seats, people, person, passengers, of us]
  train-day: {description: the day of the train journey, names: [day]}
  train-departure: {description: the station that the train leaves from, names: [from, departure, out of]}
  train-destination:
    description: the station that the train goes to
    names: [destination, going to, heading to, headed to]
  train-leaveat: {description: the time after which the train leaves, type: time, names: *leave-names}

# MultiWOZ's database spelling, and the one that its labels use. The first stays as a synonym.
multiwoz-spellings:
  ask restaurant: ask
  caffe uno: cafe uno
  christ's college: christ college
  churchill college: churchills college
  concerthall: concert hall
  el shaddai: el shaddai guest house
  museum of archaelogy and anthropology: museum of archaeology and anthropology
  mutliple sports: multiple sports
  shiraz restaurant: shiraz
  swimmingpool: swimming pool
  the good luck chinese food takeaway: good luck

# Parts of venues' names that the corpus uses for the venue alone, but that people mostly use otherwise.
multiwoz-aliases:
  refused: [anthropology, cambridge university, charlie, coffee bar, curry, el, express, lodge guest house,
            outdoor pool, riverboat, riverside, tandoori, ugly, uno, wine shop, yu]
