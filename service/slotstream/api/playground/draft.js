// The turn that is being typed, over the stream. One partial is out at a time, always with the newest text.

export class Draft {
  #server; #path; #onReply; #onError;
  #socket = null;
  #wanted = null;
  #sent = null;
  #started = null;

  constructor(server, path, onReply, onError) {
    this.#server = server;
    this.#path = path;
    this.#onReply = onReply;
    this.#onError = onError;
  }

  // `opening` is the turn's fields other than `user`.
  update(opening, text) {
    this.#wanted = { start: JSON.stringify({ type: "start", ...opening }), text };
    if (!this.#socket) this.#connect();
    this.#flush();
  }

  // Drops any reply that is on its way. The next partial starts from the stored state anew.
  reset() {
    this.#wanted = this.#started = null;
    if (this.#sent) this.#sent.dropped = true;
  }

  close() {
    this.reset();
    this.#socket?.close();
  }

  #connect() {
    const socket = new WebSocket(this.#server.url(this.#path).replace(/^http/, "ws"));
    let opened = false;
    socket.onopen = () => {
      opened = true;
      // A subprotocol could not carry every character that a key may have.
      if (this.#server.key) socket.send(JSON.stringify({ type: "auth", key: this.#server.key }));
      this.#flush();
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    // The server closes idle sockets, and the next key stroke opens another.
    socket.onclose = () => {
      this.#socket = this.#sent = this.#started = null;
      if (!opened && this.#wanted) this.#onError("The stream did not open, so slots move only on Send.");
    };
    this.#socket = socket;
  }

  #flush() {
    if (this.#sent || !this.#wanted || this.#socket.readyState !== WebSocket.OPEN) return;
    [this.#sent, this.#wanted] = [this.#wanted, null];
    if (this.#started !== this.#sent.start) this.#socket.send((this.#started = this.#sent.start));
    this.#socket.send(JSON.stringify({ type: "partial", text: this.#sent.text }));
  }

  #receive(message) {
    const failed = message.type === "error";
    if (failed) this.#started = null;
    if (!this.#sent?.dropped) failed ? this.#onError(message.detail) : this.#onReply(message);
    if (failed && message.in_reply_to !== "partial") return;
    this.#sent = null;
    this.#flush();
  }
}
