// The HTTP API, and the same requests as curl commands.

// crypto.randomUUID exists only on https and localhost.
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export class Server {
  key = "";

  url(path) {
    return new URL(`v1/${path}`, document.baseURI).href;
  }

  // A refusal is thrown with its problem document's `code`.
  async send({ method, path, body }) {
    const headers = { "Content-Type": "application/json" };
    if (this.key) headers.Authorization = `Bearer ${this.key}`;
    const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(15_000) };
    const response = await fetch(this.url(path), options).catch(() => {
      throw new Error("The server did not answer. It is safe to try again.");
    });
    if (response.ok) return response.json();
    const problem = await response.json().catch(() => ({}));
    throw Object.assign(new Error(problem.detail ?? `The server answered ${response.status}.`), { code: problem.code });
  }

  // The key is named and not shown, since commands get pasted into chats and tickets.
  curl({ method, path, body }) {
    return [
      `curl -X ${method} ${quoted(this.url(path))}`,
      ...(this.key ? ['-H "Authorization: Bearer $SLOTSTREAM_API_KEY"'] : []),
      "-H 'Content-Type: application/json'",
      `-d ${quoted(JSON.stringify(body))}`,
    ].join(" \\\n  ");
  }
}
