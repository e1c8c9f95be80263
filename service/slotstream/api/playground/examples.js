// Dialogues to play, as [bot, user] pairs.

const DINING = [
  ["Hello! What are you looking for?", "I'd like a cheap Italian restaurant"],
  ["Which part of town?", "Somewhere in the north, please"],
  ["Sorry, I found nothing like that.", "Thai food then. What's the phone number?"],
];
const TRAVEL = [
  ["Hello! How can I help?", "I need a cheap hotel in the north with free parking"],
  ["Shall I book it?", "Yes, for 2 people and 3 nights from Friday"],
  ["Done. Anything else?", "A train to Cambridge on the same day, arriving by 6 pm"],
];
const SHIPPED = new Map([["restaurant", DINING], ["dstc2", DINING], ["multiwoz", TRAVEL]]);

// Any other model plays its schema's examples, without their [value](slot) marks.
export function exampleFor(model) {
  const unmarked = (text) => ["", text.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")];
  return SHIPPED.get(model.name) ?? model.schema.examples.slice(0, 3).map(unmarked);
}
