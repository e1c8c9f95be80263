grammars: [sentences, revisions, replies, chat, bot, types, clock, places, journeys, calendar, texts]
vectors: english.npz
keyboard: [qwertyuiop, asdfghjkl, zxcvbnm]
numbers: [
  zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen,
  fifteen, sixteen, seventeen, eighteen, nineteen, twenty, twenty one, twenty two, twenty three,
  twenty four, twenty five, twenty six, twenty seven, twenty eight, twenty nine, thirty, thirty one,
  thirty two, thirty three, thirty four, thirty five, thirty six, thirty seven, thirty eight, thirty nine,
  forty, forty one, forty two, forty three, forty four, forty five, forty six, forty seven, forty eight,
  forty nine, fifty, fifty one, fifty two, fifty three, fifty four, fifty five, fifty six, fifty seven,
  fifty eight, fifty nine]

rewrites:
  - ['a (?<!\wa )(?=[aeio8])(?!eu|one\b|and\b|in\b|or\b)', 'an ']
  - [" '(?=ll|d )", "'"]
  - ['we (?:was|am)\b', "we're"]
  - ['I were\b', 'I was']
  - ['no(?<!\wno)(?:thing)? (?=the |an? )', 'not ']
  - ['the the\b', 'the']

shorthand:
  - ["['’]", '']
  - ['\bplease\b', 'pls']
  - ['\byou\b', 'u']
  - ['\bwant to\b', 'wanna']
  - ['\bgoing to be\b', 'gonna be']
  - ['\bthanks\b', 'thx']
  - ['\bpeople\b', 'ppl']
  - ['\bsomething\b', 'smth']
  - ['\bwith ', 'w/ ']
  - [' and ', ' & ']
  - ['\bnever mind\b', 'nvm']
  - ["\\bI don'?t know\\b", 'idk']
  - ['\bby the way\b', 'btw']
  - ['\bto be honest\b', 'tbh']
  - ['^I (?=need|want)', '']

truths: [['yes', 'no'], ['true', 'false']]
described_name: '(whether .*?\b(has|have|allows|offers|includes|wants|needs) )?(an? |the )?(?P<name>(?!whether|where|when|how)\w+( \w+){0,3})'

# What a text slot holds, by its name. Any other holds names and titles.
text_sorts:
  date: '(.* )?(date|day)( of .*)?'
  time: '(.* )?time( of .*)?'
  person: '(.* )?(artist|singer|author|director|directed|actor|cast|doctor|dentist|therapist|driver|agent|person|customer|guest|recipient|contact|patient)( by| name)?'
  place: '(.* )?(city|town|location|area|address|station|airport|origin|destination|from|to|where)( .*)?'
# Words that a shortened value does not end in: "fish and chips" is not "fish and".
links: [a, and, at, by, de, for, in, of, 'on', or, the, to, with]

# The first pattern that matches a slot's "type:name" says how it is talked about.
guesses:
  'list:(area|district|neighbou?rhood)': {like: [area]}
  'list:price ?(range|level)': {like: [price]}
  'list:(food|cuisine)( type)?': {like: [food]}
  'list:((venue|place|room|vehicle|property|item|product) )?(type|kind|category)': {like: [noun], weight: 2}
  'list:(artist|singer|band|author|director|directed by|maker|designer)( name)?': {like: [maker]}
  'list:(genre|style|theme)': {like: [genre]}
  'list:near(by)?': {like: [landmark]}
  'list:((venue|restaurant|hotel) )?name': {like: [venue], venue: true, weight: 0.5}
  'list:(week ?)?day': {like: [day]}
  'list:(origin|from|departure)( (city|station|airport|location|place))?': {like: [origin], essential: true}
  'list:(destination|to)( (city|station|airport|location|place))?': {like: [destination], essential: true}
  'number:((number of|num) )?(people|guests|passengers|travell?ers|party size)': {like: [people], essential: true}
  'number:((number of|num) )?nights': {like: [nights], essential: true}
  'number:(stars|star rating)': {like: [stars], span: [1, 5]}
  'time:(leave ?at|(departure|leaving|pick ?up) time)': {like: [leave]}
  'time:(arrive ?by|arrival time)': {like: [arrive]}
  'date:(check ?in|arrival)( date| day)?': {like: [first_night], essential: true}
  'date:check ?out( date| day)?': {like: [last_morning], essential: true}
  'date:(depart(ure)?|outbound|leaving)( date| day)?': {like: [outbound], essential: true}
  'date:(return|inbound)( date| day)?': {like: [inbound]}
  'date:(start|from|pick ?up)( date| day)?': {like: [opening], essential: true}
  'date:(end|to|until|drop ?off)( date| day)?': {like: [closing]}
