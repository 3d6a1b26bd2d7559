// The page's words and numbers. Names and ids come from games, so all is set as text, not markup.
import { Chart } from "./chart.js";
import { roomId } from "./feed.js";
import { labelText, POLICIES } from "./frame.js";
import { freshPen, paintCritter, paintLock, paintTower, TOWER_STYLES } from "./paint.js";

/**
 * @typedef {import("./feed.js").Listing} Listing
 * @typedef {import("./feed.js").Room} Room
 * @typedef {import("./frame.js").Frame} Frame
 */

const DEFAULT_GAME_PORT = 7420;
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function canvasById(id) {
  return /** @type {HTMLCanvasElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(string | Node)[]} children
 */
function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that it can be selected.
 * @param {Element} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {Element} element
 * @param {Element[]} children
 */
function setChildren(element, children) {
  const old = element.children;
  if (old.length === children.length && children.every((c, i) => c.isEqualNode(old[i]))) return;
  element.replaceChildren(...children);
}

/** @param {number} value Shown to four digits, or more if its whole part has more. */
function measure(value) {
  return String(Number(Math.abs(value) >= 1000 ? value.toFixed(1) : value.toPrecision(4)));
}

/** @param {"empty" | "login" | "trouble" | null} shown */
export function showDialog(shown) {
  for (const id of ["empty", "login", "trouble"]) byId(id).hidden = id !== shown;
}

/**
 * @param {string} title
 * @param {string} text
 */
export function showTrouble(title, text) {
  setText(byId("trouble-title"), title);
  setText(byId("trouble-text"), text.charAt(0).toUpperCase() + text.slice(1));
  showDialog("trouble");
}

export class Sidebar {
  #rate = new Chart(canvasById("rate-chart"), "#5ad1ff");
  #latency = new Chart(canvasById("latency-chart"), "#ffb85c");
  /** @type {Listing | undefined} */
  #last;
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();

  /** @param {(room: Room) => void} choose */
  constructor(choose) {
    this.choose = choose;
  }

  /** @param {Listing} listing */
  show(listing) {
    const { rooms, room_count: count, game_port: port } = listing;
    byId("engine").hidden = false;
    setText(byId("engine"), listing.engine);
    const listed = rooms.length < count ? `newest ${whole(rooms.length)} of ` : "";
    setText(byId("room-count"), listed + whole(count));
    const address = port === DEFAULT_GAME_PORT ? "" : ` --connect ${location.hostname}:${port}`;
    setText(byId("suggestion"), `parapet-bot --map classic --duration 600${address}`);
    this.#showRooms(rooms);
    if (this.#last && listing.ticks >= this.#last.ticks) this.#showPace(listing, this.#last);
    this.#last = listing;
  }

  /** @param {Room | null} current */
  mark(current) {
    for (const [id, button] of this.#buttons) {
      button.ariaCurrent = String(current !== null && id === roomId(current));
    }
  }

  /** @param {Room[]} rooms Buttons stay in place, so that none loses its focus or a click. */
  #showRooms(rooms) {
    const list = byId("rooms");
    const old = this.#buttons;
    this.#buttons = new Map(
      rooms.map((room) => [roomId(room), old.get(roomId(room)) ?? this.#makeButton(room)]),
    );
    for (const [id, button] of old) if (!this.#buttons.has(id)) button.remove();
    [...this.#buttons.values()].forEach((button, i) => {
      const { connection, towers } = rooms[i];
      const plural = towers === 1 ? "" : "s";
      setText(button.children[1], `connection ${connection} · ${whole(towers)} tower${plural}`);
      if (list.children[i] !== button) list.insertBefore(button, list.children[i] ?? null);
    });
  }

  /** @param {Room} room */
  #makeButton(room) {
    const button = make("button", make("b", labelText(room.name)), make("small"));
    button.title = room.name;
    button.addEventListener("click", () => this.choose(room));
    return button;
  }

  /**
   * @param {Listing} now
   * @param {Listing} before
   */
  #showPace(now, before) {
    const ticks = now.ticks - before.ticks;
    const rate = ticks / ((now.clock_ns - before.clock_ns) / 1e9);
    const latencyUs = ticks ? (now.tick_ns - before.tick_ns) / ticks / 1e3 : 0;
    const latency = latencyUs < 1e3 ? `${brief(latencyUs)} µs` : `${brief(latencyUs / 1e3)} ms`;
    setText(byId("rate"), whole(rate));
    setText(byId("latency"), ticks ? latency : "–");
    this.#rate.add(rate);
    this.#latency.add(latencyUs);
  }
}

/**
 * @param {Room} room
 * @param {Frame} frame
 * @param {string} state Why the picture stands still, if it does.
 */
export function showSummary(room, frame, state) {
  const { tick, towers, critters, targets } = frame;
  setText(byId("title"), labelText(room.name));
  setText(byId("tick"), tick === null ? "–" : whole(tick));
  setText(byId("towers"), whole(towers.total));
  setText(byId("critters"), tick === null ? "–" : whole(critters.total));
  setText(byId("targets"), whole(targets.rows) + (towers.rows < towers.total ? "+" : ""));
  const thinned = Object.entries({ critters, towers })
    .filter(([, table]) => table.rows < table.total)
    .map(([name, table]) => `${whole(table.rows)} of ${whole(table.total)} ${name}`);
  const drawn = thinned.length ? `Drawing ${thinned.join(" and ")}, from the part in view` : "";
  const note = [state, drawn].filter(Boolean).join(" · ");
  setText(byId("note"), note);
  byId("note").hidden = !note;
}

/**
 * @param {string} name
 * @param {(pen: CanvasRenderingContext2D, spot: import("./paint.js").Spot) => void} paint
 */
function legendItem(name, paint) {
  const canvas = make("canvas");
  paint(freshPen(canvas, 20, 20), { x: 10, y: 10, size: 5.5 });
  return make("li", canvas, name);
}

/** @param {Frame | null} frame */
export function showLegend(frame) {
  const policies = [...new Set(frame?.towers.column("policy"))].sort();
  const legend = byId("legend");
  if (legend.dataset.policies === policies.join()) return;
  legend.dataset.policies = policies.join();
  /** @type {(name: string, layers: number, health?: number) => HTMLElement} */
  const critter = (name, layers, health = 1) =>
    legendItem(name, (pen, spot) =>
      paintCritter(pen, { ...spot, size: 3.9 }, { health, layers, heading: 0 }),
    );
  const others = [
    legendItem("lock", (pen, spot) => paintLock(pen, spot, "#e4ebf5")),
    critter("critter", 1),
    critter("hurt", 1, 0.2),
    critter("layer 2", 2),
    critter("other layers", 4),
  ];
  legend.replaceChildren(
    ...policies.map((policy) =>
      legendItem(POLICIES[policy], (pen, spot) => paintTower(pen, spot, policy, NaN)),
    ),
    ...(policies.length ? others : []),
  );
}

/**
 * @param {Frame} frame
 * @param {number} row
 */
function describeTarget(frame, row) {
  const [distance, hp, locked] = ["distance", "hp", "locked"].map(
    (name) => frame.targets.column(name)[row],
  );
  const name = make("td", frame.targetId(row));
  if (locked) name.append(Object.assign(make("span", "lock"), { className: "badge" }));
  const health = Number.isNaN(hp) ? "–" : measure(hp);
  return make("tr", name, make("td", measure(distance)), make("td", health));
}

/**
 * @param {Frame} frame
 * @param {number} row Of the chosen tower, or -1.
 */
export function showInspector(frame, row) {
  byId("inspector").hidden = row < 0;
  if (row < 0) return;
  /** @param {string} name */
  const value = (name) => frame.towers.column(name)[row];
  const range = value("range") === Infinity ? "unlimited" : measure(value("range"));
  const settings = {
    Policy: POLICIES[value("policy")],
    Range: value("min_range") ? `${measure(value("min_range"))} to ${range}` : range,
    Shots: String(value("shots")),
    Lock: value("lock") ? "yes" : "no",
    Mask: value("mask") === 0xffffffff ? "all layers" : `0x${value("mask").toString(16)}`,
    Position: ["x", "y", "z"].map((axis) => measure(value(axis))).join(", "),
  };
  byId("inspector").style.setProperty("--tower", TOWER_STYLES[value("policy")].color);
  setText(byId("tower-name"), `Tower ${frame.towerId(row)}`);
  setChildren(
    byId("settings"),
    Object.entries(settings).flatMap(([name, text]) => [make("dt", name), make("dd", text)]),
  );
  const targets = [...frame.targets.column("tower")].flatMap((tower, target) =>
    tower === row ? [describeTarget(frame, target)] : [],
  );
  setChildren(byId("shots"), targets.length ? targets : [make("tr", make("td", "none"))]);
}
