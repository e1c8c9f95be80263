// Text enters the page only as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className, dir: "auto" });
  node.append(...children);
  return node;
}

// One chip for each of `slots`, with its value in `state`.
export function chips(state, slots = Object.keys(state)) {
  const text = (slot) => (Object.hasOwn(state, slot) ? `${slot} = ${state[slot]}` : `${slot} cleared`);
  return slots.map((slot) => element("span", "chip", text(slot)));
}

// Unlike `disabled`, this leaves the keyboard's focus where it is.
export function enable(button, enabled) {
  button.setAttribute("aria-disabled", !enabled);
}

export function onPress(button, act) {
  button.onclick = () => button.getAttribute("aria-disabled") !== "true" && act();
}
