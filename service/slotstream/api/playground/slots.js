// The State panel. Rows are kept between replies, so that bars glide and focus stays.

import { byId, chips, element, enable, onPress } from "./elements.js";

// As in the server's count of low-confidence turns.
const DOUBTFUL = 0.7;
const FEW_SLOTS = 8;

const percent = (probability) => `${Math.round(100 * probability)}%`;

export class Slots {
  #rows = new Map();

  // `edit(slot, value or null)` resolves to whether the server took it.
  constructor(model, edit) {
    for (const [name, slot] of Object.entries(model.schema.slots)) {
      this.#rows.set(name, newRow(name, slot, `values-${this.#rows.size}`, model.capabilities.edit_belief, edit));
    }
    byId("slots").replaceChildren(...this.#rows.values());
    const longest = Math.max(...[...this.#rows.keys()].map((name) => name.length));
    byId("slots").style.setProperty("--name-width", `${longest + 1}ch`);
    const showEmpty = byId("show-empty");
    showEmpty.checked = this.#rows.size <= FEW_SLOTS;
    showEmpty.onchange = () => byId("slots").classList.toggle("filled-only", !showEmpty.checked);
    showEmpty.onchange();
  }

  show(reply) {
    const live = reply.final === false;
    byId("status").textContent = live ? `live: turn ${reply.turn} so far` : reply.turn ? `after turn ${reply.turn}` : "no turns yet";
    byId("status").classList.toggle("live", live);
    const details = new Map(Object.entries(reply.detail));
    for (const [name, row] of this.#rows) fill(row, details.get(name), reply.changed.includes(name));
    byId("glance").replaceChildren(...chips(reply.state));
    const listed = (title, names) => (names.length ? [title, ...names.map((name) => element("span", "chip", name))] : []);
    byId("intents").replaceChildren(
      ...listed("Asks for", reply.requested),
      ...listed("Method", reply.method ? [reply.method] : []),
    );
  }
}

function newRow(name, slot, listId, editable, edit) {
  const row = byId("slot").content.firstElementChild.cloneNode(true);
  const [title, set, clear, form, input, list] = [".name", ".set", ".clear", "form", "input", "datalist"].map((part) => row.querySelector(part));
  row.dataset.slot = title.textContent = name;
  title.title = slot.description;
  set.ariaLabel = `Set ${name}`;
  clear.ariaLabel = `Clear ${name}`;
  input.ariaLabel = `Value of ${name}`;
  set.hidden = clear.hidden = !editable;
  input.setAttribute("list", (list.id = listId));

  function toggle(open) {
    form.hidden = !open;
    set.ariaExpanded = open;
    input.value = "";
    list.replaceChildren(...(open ? [...slot.values, "dontcare"] : []).map((value) => new Option(value)));
    (open ? input : set).focus();
  }
  set.onclick = () => toggle(form.hidden);
  onPress(clear, () => edit(name, null));
  form.onkeydown = (event) => void (event.key === "Escape" && toggle(false));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await edit(name, input.value)) toggle(false);
  };
  return row;
}

function fill(row, detail, changed) {
  const [best, ...others] = detail?.alternatives ?? [{ value: null }];
  const filled = best.value !== null;
  const write = (part, text) => (row.querySelector(part).textContent = text);
  row.classList.toggle("empty", !filled);
  row.classList.toggle("doubtful", filled && best.probability < DOUBTFUL);
  row.classList.toggle("changed", changed);
  enable(row.querySelector(".clear"), filled);
  row.querySelector(".bar div").style.width = filled ? percent(best.probability) : 0;
  write(".value", best.value ?? "unset");
  write(".confidence", filled ? percent(best.probability) : "");
  write(".source", filled && detail.source ? `from “${detail.source}”` : "");
  const likely = others.filter(({ probability }) => probability >= 0.005);
  write(".alternatives", likely.map(({ value, probability }) => `or ${value ?? "unset"} ${percent(probability)}`).join(" · "));
}
