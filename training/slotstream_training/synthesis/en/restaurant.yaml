grammars: [dining]
accepts_venues: false
slots:
  food: {topic: restaurant, like: [food], weight: 1.4}
  area: {topic: restaurant, like: [meal_area, area]}
  pricerange: {topic: restaurant, like: [meal_price, price]}
  name: {topic: restaurant, like: [restaurant_name, venue], venue: true, weight: 0.08}
