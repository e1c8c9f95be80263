grammars: [dining, tourism]
slots:
  restaurant-food: {topic: restaurant, like: [food], weight: 1.4}
  restaurant-area: {topic: restaurant, like: [meal_area, area]}
  restaurant-pricerange: {topic: restaurant, like: [meal_price, price]}
  restaurant-name: {topic: restaurant, like: [restaurant_name, venue], venue: true, weight: 0.8}
  restaurant-bookday: {topic: restaurant, like: [meal_day, day], booking: true}
  restaurant-bookpeople: {topic: restaurant, like: [diners, people], booking: true, essential: true, span: [1, 10]}
  restaurant-booktime: {topic: restaurant, like: [meal_time], booking: true, span: [11, 21], plain_hours: [12, 21]}

  hotel-type: {topic: hotel, like: [lodging]}
  hotel-area: {topic: hotel, like: [hotel_area, area]}
  hotel-pricerange: {topic: hotel, like: [price]}
  hotel-stars: {topic: hotel, like: [stars], span: [1, 5]}
  hotel-parking: {topic: hotel, like: [parking], weight: 0.8}
  hotel-internet: {topic: hotel, like: [internet], weight: 0.8}
  hotel-name: {topic: hotel, like: [hotel_name, venue], venue: true}
  hotel-bookday: {topic: hotel, like: [check_in, day], booking: true}
  hotel-bookpeople: {topic: hotel, like: [guests, people], booking: true, essential: true, span: [1, 9]}
  hotel-bookstay: {topic: hotel, like: [nights], booking: true, essential: true, span: [1, 8]}

  attraction-type: {topic: attraction, like: [sight], weight: 1.4}
  attraction-area: {topic: attraction, like: [area]}
  attraction-name: {topic: attraction, like: [attraction_name, venue], venue: true}

  train-departure: {topic: train, like: [station, train_origin, origin], essential: true, weight: 1.4}
  train-destination: {topic: train, like: [station, train_destination, destination], essential: true, weight: 1.4}
  train-day: {topic: train, like: [travel_day, day], weight: 1.2}
  train-leaveat: {topic: train, like: [leave], span: [5, 23], plain_hours: [7, 12]}
  train-arriveby: {topic: train, like: [arrive], span: [6, 23], plain_hours: [7, 12]}
  train-bookpeople: {topic: train, like: [passengers, people], booking: true, essential: true, span: [1, 9]}

  taxi-departure:
    topic: taxi
    like: [address, pickup]
    essential: true
    copies: [hotel-name, restaurant-name, attraction-name]
  taxi-destination:
    topic: taxi
    like: [address, dropoff]
    essential: true
    copies: [hotel-name, restaurant-name, attraction-name]
  taxi-leaveat: {topic: taxi, like: [pickup_time, leave], span: [1, 23], plain_hours: [9, 12]}
  taxi-arriveby: {topic: taxi, like: [dropoff_time, arrive], span: [2, 23], plain_hours: [9, 12], copies: [restaurant-booktime]}
