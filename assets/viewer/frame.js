// Reads the frames that the server writes. Their layout is in server/web/frame.h.

/** In the order of parapet_policy. */
export const POLICIES = ["nearest", "farthest", "first", "last", "strongest", "weakest", "random"];

const UNSIGNED = ["key", "mask", "policy", "shots", "lock", "layers", "tower", "locked"];

/** @type {Record<string, number>} For columns that a frame leaves out. Any other's is 0. */
const DEFAULTS = { range: Infinity, mask: 0xffffffff, shots: 1, layers: 1, hp: NaN };

/** @typedef {Float32Array | Uint32Array | Int32Array} Column */

/** @param {string} name */
function arrayFor(name) {
  if (name === "priority") return Int32Array;
  return UNSIGNED.includes(name) ? Uint32Array : Float32Array;
}

export class Table {
  /** How many the room has. */
  total = 0;
  /** How many of them are here. */
  rows = 0;
  /** @type {Map<string, Column>} */
  columns = new Map();

  /** @param {string} name */
  column(name) {
    const column =
      this.columns.get(name) ?? new (arrayFor(name))(this.rows).fill(DEFAULTS[name] ?? 0);
    this.columns.set(name, column);
    return column;
  }
}

/**
 * Ids and room names travel as the text of their JSON, so that no integer is rounded.
 * @param {string} json
 * @returns {string}
 */
export function labelText(json) {
  return json.startsWith('"') && json !== '""' ? JSON.parse(json) : json;
}

export class Frame {
  towers = new Table();
  critters = new Table();
  targets = new Table();
  #idBytes;
  /** @type {string[] | undefined} */
  #ids;

  /** @param {ArrayBuffer} bytes */
  constructor(bytes) {
    const headerStart = new DataView(bytes).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, headerStart)));
    /** @type {number | null} Null if the room did not tick while the server waited. */
    this.tick = header.tick;
    /** @type {number[] | null} The least x, y and z, and then the greatest. */
    this.bounds = header.bounds[0] === null ? null : header.bounds;
    let offset = 4;
    for (const { name, total, rows, columns } of header.tables) {
      const table = this[/** @type {"towers" | "critters" | "targets"} */ (name)];
      Object.assign(table, { total, rows });
      for (const column of columns) {
        table.columns.set(column, new (arrayFor(column))(bytes, offset, rows));
        offset += 4 * rows;
      }
    }
    this.#idBytes = new Uint8Array(bytes, offset, headerStart - offset);
  }

  /** @param {number} row */
  towerId(row) {
    this.#ids ??= new TextDecoder().decode(this.#idBytes).split("\n");
    return labelText(this.#ids[row]);
  }

  /** @param {number} row */
  targetId(row) {
    return this.towerId(this.towers.rows + row);
  }
}
