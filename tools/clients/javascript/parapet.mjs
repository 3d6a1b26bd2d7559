// A Parapet client for browsers and Node. Copy this file; it needs nothing else.
//
//     const client = new Client({ onTargets: shoot, onError: console.error });
//     client.setTowers([{ id: 1, x: 0, y: 0, range: 10 }]);
//     client.tick([{ id: 7, x: 3, y: 4 }]); // each frame

/**
 * @typedef {number | string} Label An id past 2^53 must be a string.
 * @typedef {{tower: Label, critter: Label, distance: number, locked?: true}} Assignment
 * @typedef {{room: Label, tick: number, assignments: Assignment[], ignored?: string[]}} Targets
 * @typedef {{room?: Label, tick?: number, seed?: number}} TickKeys
 * @typedef {{towers: object[], serverHasTowers: boolean, nextTick: number,
 *   unanswered: number}} Room
 * @typedef {{room?: Room, towers?: object[], timer: ReturnType<typeof setTimeout>}} Request
 *
 * @typedef {object} Failure
 * @property {string} code One of the protocol's, or "disconnected".
 * @property {string} message
 * @property {boolean} fatal The connection is gone; a later tick makes a new one.
 * @property {Label} [room]
 * @property {number} [tick]
 *
 * @typedef {object} Options
 * @property {(targets: Targets) => void} onTargets
 * @property {(failure: Failure) => void} [onError]
 * @property {string} [url] `ws://HOST:PORT/ws`, `wss://…`, or in Node `tcp://HOST:PORT`.
 * @property {string} [token]
 * @property {number} [unansweredMax] Past this many for a room, its ticks are skipped.
 * @property {number} [retryMs]
 * @property {number} [timeoutMs]
 *
 * @typedef {string | Uint8Array<ArrayBuffer>} Message
 * @typedef {{send: (message: Message) => void, close: () => void}} Link
 * @typedef {{heard: (line: string) => void, lost: (why: string) => void}} Listener
 */

// A game that wakes from a breakpoint sees its timers before the replies that came meanwhile.
const WAKING_MS = 250;

// Not an import, which a bundler for browsers would try to follow.
const net = globalThis.process?.getBuiltinModule?.("node:net");

/** @type {(url: string, listener: Listener) => Link} */
function openTcp(url, { heard, lost }) {
  if (!net) throw new Error("tcp:// needs Node 20.16 or later; elsewhere use ws://HOST:PORT/ws");
  const { hostname, port } = new URL(url);
  const host = hostname.replace(/[[\]]/g, "");
  const socket = net.connect({ host, port: Number(port || 7420), noDelay: true });
  let partial = "";
  socket.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    // One at a time, so that a handler which throws does not cost the replies after it.
    for (const line of lines) queueMicrotask(() => heard(line));
  });
  socket.on("error", (error) => lost(error.message || `cannot reach ${url}`));
  socket.on("close", () => lost("the server closed the connection"));
  return { send: (message) => socket.write(message), close: () => socket.destroy() };
}

/** @type {(url: string, listener: Listener) => Link} */
function openWebSocket(url, { heard, lost }) {
  const socket = new WebSocket(url);
  /** @type {Message[] | null} */
  let early = [];
  socket.onopen = () => {
    early?.forEach((message) => socket.send(message));
    early = null;
  };
  socket.onmessage = ({ data }) => heard(data);
  // A page is not told why it was refused.
  const unreached = `cannot reach ${url}: is it up, and does --allow-origin name this page?`;
  socket.onerror = socket.onclose = () => lost(early ? unreached : "the connection was closed");
  return {
    send: (message) => (early ? early.push(message) : socket.send(message)),
    close: () => socket.close(),
  };
}

/** @type {(head: string, columns: Record<string, ArrayLike<number>>) => Message} */
function pack(head, columns) {
  const parts = Object.entries(columns).map(([name, values]) => {
    const isInteger = ["id", "priority", "layers"].includes(name);
    const column = isInteger ? new Int32Array(values) : new Float32Array(values);
    if (name === "id" && column.some((id, row) => id !== values[row])) {
      throw new RangeError("packed ids must be signed 32-bit integers");
    }
    return new Uint8Array(column.buffer);
  });
  parts.unshift(new TextEncoder().encode(`${head}\n`));
  const message = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((offset, part) => (message.set(part, offset), offset + part.length), 0);
  return message;
}

/** Connects with the first tick, and again after a failure. No call waits. */
export class Client {
  #options;
  /** @type {Map<Label, Room>} */
  #rooms = new Map();
  /** @type {Link | null} */
  #link = null;
  /** @type {Request[]} One for each reply owed. */
  #awaited = [];
  #retryAt = 0;

  /** @param {Options} options */
  constructor(options) {
    this.#options = {
      onTargets: options.onTargets,
      onError: options.onError ?? console.error,
      url: options.url ?? (net ? "tcp://127.0.0.1:7420" : "ws://127.0.0.1:7421/ws"),
      token: options.token,
      unansweredMax: options.unansweredMax ?? 8,
      retryMs: options.retryMs ?? 500,
      timeoutMs: options.timeoutMs ?? 30_000,
    };
  }

  /**
   * They go with the room's ticks until one is accepted, and again after a reconnect.
   * @param {Iterable<object>} towers
   * @param {Label} room
   */
  setTowers(towers, room = "default") {
    const state = this.#rooms.get(room) ?? { nextTick: 0, unanswered: 0 };
    this.#rooms.set(room, Object.assign(state, { towers: [...towers], serverHasTowers: false }));
  }

  /**
   * @param {Iterable<object>} critters
   * @param {TickKeys} keys
   * @returns {boolean} False if the tick was skipped: the server is away, or too far behind.
   */
  tick(critters, keys = {}) {
    return this.#sendTick(keys, (head) => JSON.stringify({ ...head, critters: [...critters] }));
  }

  /**
   * As `tick`, from columns such as `{x: xs, y: ys}`: typed arrays or plain ones.
   * @param {Record<string, ArrayLike<number>>} columns
   * @param {TickKeys} keys
   */
  tickPacked(columns, keys = {}) {
    const counts = [...new Set(Object.values(columns).map((values) => values.length))];
    if (counts.length !== 1) throw new RangeError(`the columns must have one length: ${counts}`);
    const packed = { count: counts[0], columns: Object.keys(columns) };
    return this.#sendTick(keys, (head) => pack(JSON.stringify({ ...head, packed }), columns));
  }

  /** @param {Label} room */
  leave(room = "default") {
    if (this.#rooms.delete(room)) this.#send(JSON.stringify({ type: "leave", room }));
  }

  close() {
    const link = this.#link;
    this.#link = null;
    link?.close();
    for (const { timer } of this.#awaited.splice(0)) clearTimeout(timer);
    for (const room of this.#rooms.values()) {
      Object.assign(room, { serverHasTowers: false, unanswered: 0 });
    }
  }

  /**
   * @param {TickKeys} keys
   * @param {(head: object) => Message} encode
   */
  #sendTick({ room = "default", tick, seed }, encode) {
    const state = this.#rooms.get(room);
    if (!state) throw new Error(`call setTowers for room ${room} before its first tick`);
    tick ??= state.nextTick;
    state.nextTick = tick + 1;
    if (!this.#link && performance.now() >= this.#retryAt) this.#connect();
    if (!this.#link || state.unanswered >= this.#options.unansweredMax) return false;
    const towers = state.serverHasTowers ? undefined : state.towers;
    this.#send(encode({ room, tick, seed, towers }), state);
    state.unanswered++;
    return true;
  }

  /**
   * @param {Message} message
   * @param {Room} [room]
   */
  #send(message, room) {
    if (!this.#link) return;
    const { timeoutMs } = this.#options;
    const giveUp = () => this.#lose(`no reply within ${timeoutMs} ms`);
    const timer = setTimeout(() => (request.timer = setTimeout(giveUp, WAKING_MS)), timeoutMs);
    /** @type {Request} */
    const request = { room, towers: room?.towers, timer };
    this.#awaited.push(request);
    this.#link.send(message);
  }

  #connect() {
    const { url, token } = this.#options;
    /** @type {Link} */
    const link = (url.startsWith("tcp:") ? openTcp : openWebSocket)(url, {
      heard: (line) => link === this.#link && this.#accept(line),
      lost: (why) => link === this.#link && this.#lose(why),
    });
    this.#link = link;
    if (token) this.#send(JSON.stringify({ type: "hello", token }));
  }

  /** @param {string} line */
  #accept(line) {
    if (!line.startsWith("{")) return this.#lose("this is not the game port of a Parapet server");
    const reply = JSON.parse(line);
    const { room, towers, timer } = this.#awaited.shift() ?? {};
    clearTimeout(timer);
    if (room) {
      room.unanswered--;
      room.serverHasTowers ||= reply.type === "targets" && towers === room.towers;
    }
    if (reply.type === "targets") this.#options.onTargets(reply);
    if (reply.type === "error") this.#report(reply);
  }

  /** @param {string} message */
  #lose(message) {
    this.#report({ code: "disconnected", message, fatal: true });
  }

  /** @param {Failure} failure */
  #report(failure) {
    if (failure.fatal) {
      this.#retryAt = performance.now() + this.#options.retryMs;
      this.close();
    }
    this.#options.onError(failure);
  }
}
