// One dialogue: its session on the server, and what the page shows of it.

import { Draft } from "./draft.js";
import { byId, chips, element, enable } from "./elements.js";
import { newId } from "./server.js";
import { Slots } from "./slots.js";

const NOTHING = { turn: 0, state: {}, detail: {}, changed: [], requested: [] };

export class Session {
  #server; #model; #notify; #slots; #draft;
  #path = `sessions/playground-${newId()}`;
  #stored = NOTHING;
  #latestRequest = null;
  // A request keeps its id until it succeeds, so trying again, or running its command, applies it once.
  #ids = new Map();
  #queue = Promise.resolve();
  #waiting = 0;
  closed = false;

  constructor(server, model, notify) {
    this.#server = server;
    this.#model = model.name;
    this.#notify = notify;
    this.#slots = new Slots(model, (slot, value) => this.#edit(slot, value));
    const guessed = (reply) => {
      notify("");
      this.#slots.show(reply);
    };
    this.#draft = new Draft(server, `${this.#path}/stream?detail=true`, guessed, notify);
    byId("log").replaceChildren();
    enable(byId("undo"), false);
    this.typed();
  }

  close() {
    this.closed = true;
    this.#draft.close();
  }

  typed() {
    const request = this.#turnRequest();
    const { user, turn_id, ...opening } = request.body;
    byId("curl").textContent = this.#server.curl(user || opening.system ? request : (this.#latestRequest ?? request));
    if (user && !this.#waiting) {
      this.#draft.update(opening, user);
    } else if (!this.#waiting) {
      this.#draft.reset();
      this.#slots.show(this.#stored);
    }
  }

  async sendTurn() {
    const request = this.#turnRequest();
    const { system, user } = request.body;
    // The fields are freed at once, so that quick typing goes into the next turn.
    byId("turn").reset();
    const said = [...(system ? [element("p", "bot", system)] : []), element("p", "user", user)];
    const sent = await this.#change(request, (reply) => this.#log(reply, said));
    if (!sent && !this.closed && !byId("user").value) {
      [byId("system").value, byId("user").value] = [system ?? "", user];
      byId("curl").textContent = this.#server.curl(request);
    }
    return sent;
  }

  undo() {
    enable(byId("undo"), false);
    const request = this.#request("POST", "/undo", {}, "request_id");
    return this.#change(request, () => byId("log").lastElementChild.remove()).then((done) => this.closed || enable(byId("undo"), !done));
  }

  async #edit(slot, value) {
    if (this.#stored === NOTHING && !this.#waiting) {
      if (!(await this.#change(this.#request("PUT", "", { model: this.#model }, "request_id"), () => {}))) return false;
    }
    const request = this.#request("PATCH", "", { state: { [slot]: value } }, "request_id");
    return this.#change(request, (reply) => this.#log({ ...reply, changed: [slot] }, [], "Edited"));
  }

  #turnRequest() {
    const body = { model: this.#model, system: byId("system").value || undefined, user: byId("user").value };
    return this.#request("POST", "/turns", body, "turn_id");
  }

  #request(method, ending, body, idField) {
    const content = JSON.stringify(body);
    if (this.#ids.get(ending)?.content !== content) this.#ids.set(ending, { content, id: newId() });
    const { id } = this.#ids.get(ending);
    return { method, ending, path: `${this.#path}${ending}?detail=true`, body: { ...body, [idField]: id } };
  }

  // Changes go one after another, in the order in which they were made. Resolves to whether this one applied.
  #change(request, done) {
    const id = this.#ids.get(request.ending);
    this.#ids.delete(request.ending);
    this.#draft.reset();
    this.#waiting += 1;
    return (this.#queue = this.#queue.then(async () => {
      const reply = await this.#server.send(request).catch((error) => error);
      this.#waiting -= 1;
      if (this.closed) return false;
      if (reply instanceof Error) {
        this.#ids.set(request.ending, id);
        const expired = reply.code === "session_not_found";
        this.#notify(expired ? "This dialogue has expired. Start over." : reply.message, reply.code);
        return false;
      }
      const expired = reply.created && this.#stored !== NOTHING;
      if (expired) byId("log").replaceChildren();
      this.#notify(expired ? "The dialogue had expired, so this turn began a new one." : "");
      [this.#stored, this.#latestRequest] = [reply, request];
      done(reply);
      this.typed();
      return true;
    }));
  }

  #log(reply, said, note = "") {
    byId("log").append(element("li", "", ...said, element("p", "chips", note, ...chips(reply.state, reply.changed))));
    byId("log").scrollTop = byId("log").scrollHeight;
    enable(byId("undo"), true);
  }
}
