// Connects the page's controls.

import { byId, onPress } from "./elements.js";
import { exampleFor } from "./examples.js";
import { Server } from "./server.js";
import { Session } from "./session.js";

const WORD_MS = 220;

const server = new Server();
let models = [];
let session = null;
// The session whose example is being played.
let playing = null;

const model = () => models[byId("model").selectedIndex];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function notify(message, code) {
  if (byId("notice").textContent !== message) byId("notice").textContent = message;
  if (code === "unauthorized") showKeyForm(true);
}

function showKeyForm(shown) {
  byId("key-form").hidden = !shown;
  document.querySelector("main").hidden = shown;
  if (shown) byId("key").select();
}

async function connect() {
  try {
    ({ models } = await server.send({ method: "GET", path: "models" }));
  } catch (error) {
    return notify(error.code === "unauthorized" && !server.key ? "" : error.message, error.code);
  }
  byId("model").replaceChildren(...models.map((each) => new Option(each.name, each.name, false, each.default)));
  showKeyForm(false);
  restart();
  byId("user").focus();
}

function restart() {
  session?.close();
  notify("");
  byId("turn").reset();
  byId("example").hidden = !exampleFor(model()).length;
  session = new Session(server, model(), notify);
}

async function playExample() {
  restart();
  const own = (playing = session);
  for (const [system, user] of exampleFor(model())) {
    const words = user.split(" ");
    for (let count = 0; count <= words.length; count++) {
      if (playing !== own || own.closed) return;
      [byId("system").value, byId("user").value] = [system, words.slice(0, count).join(" ")];
      own.typed();
      await pause(count % words.length ? WORD_MS : 2 * WORD_MS);
    }
    if (playing !== own || own.closed || !(await own.sendTurn())) return;
  }
}

async function copy() {
  getSelection().selectAllChildren(byId("curl"));
  // The clipboard API exists only on https and localhost.
  const written = navigator.clipboard?.writeText(byId("curl").textContent).then(() => true, () => false);
  byId("copy").textContent = (await written) || document.execCommand("copy") ? "Copied" : "Selected";
  await pause(1500);
  byId("copy").textContent = "Copy";
}

byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  server.key = byId("key").value.trim();
  /^[!-~]+$/.test(server.key) ? connect() : notify("A key is ASCII, without spaces.");
};
byId("turn").oninput = () => {
  playing = null;
  session.typed();
};
byId("turn").onsubmit = (event) => {
  event.preventDefault();
  playing = null;
  // A turn with no words at all is a slip, such as a second Enter.
  if (byId("user").value || byId("system").value) session.sendTurn();
  byId("user").focus();
};
byId("system").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("user").focus();
};
byId("model").onchange = byId("restart").onclick = restart;
byId("example").onclick = playExample;
byId("copy").onclick = copy;
onPress(byId("undo"), () => session.undo());
connect();
