// What the viewer learns of one room over time, which no single frame tells.
import { Ground } from "./ground.js";

/**
 * @typedef {import("./frame.js").Frame} Frame
 * @typedef {import("./frame.js").Table} Table
 * @typedef {import("./camera.js").Box} Box
 * @typedef {{x: number, y: number, heading: number, fullHp: number, seen: number}} Track
 */

/** A tower of the usual range reaches this many units. */
const UNITS_IN_RANGE = 3.5;
const FRAMES_TO_FORGET = 64;

export class Match {
  /** @type {Frame | null} */
  frame = null;
  /** Whether the last frame was of a tick, not of a room at rest. */
  isTicking = false;
  /** The axis that runs down the screen. Many 3D engines have y for height, and z on the ground. */
  downAxis = "y";
  /** The size of a tower on this map, in the game's own lengths. */
  unit = 1;
  ground = new Ground();
  /** @type {Track[]} One for each of the frame's critters. */
  tracks = [];
  /** @type {Map<number, Track>} */
  #tracksByKey = new Map();
  /** @type {number[] | null} Around all that has been seen. */
  #bounds = null;
  #frames = 0;
  #hasChosenAxis = false;

  /** @param {Frame} frame */
  accept(frame) {
    this.isTicking = frame.tick !== null;
    if (!this.isTicking && this.frame) return;
    this.frame = frame;
    if (frame.bounds) this.#widen(frame.bounds);
    if (!this.#hasChosenAxis) this.#chooseAxis();
    this.unit = this.#measureUnit(frame.towers);
    this.#follow(frame.critters);
  }

  get hasDepth() {
    return this.#extent(2) > 0;
  }

  turn() {
    this.downAxis = this.downAxis === "y" ? "z" : "y";
    this.#hasChosenAxis = true;
    this.ground = new Ground();
    this.#tracksByKey.clear();
    if (this.frame) this.#follow(this.frame.critters);
  }

  /** @returns {Box} */
  get box() {
    const bounds = this.#bounds ?? [0, 0, 0, 0, 0, 0];
    const down = this.downAxis === "y" ? 1 : 2;
    const margin = 1.2 * this.unit;
    return {
      left: bounds[0] - margin,
      top: bounds[down] - margin,
      right: bounds[3] + margin,
      bottom: bounds[3 + down] + margin,
    };
  }

  /**
   * @param {Box} box
   * @returns {string} As the server takes a view: the third axis is left open.
   */
  describeView({ left, top, right, bottom }) {
    const sides =
      this.downAxis === "y" ? [left, top, "", right, bottom] : [left, "", top, right, "", bottom];
    return encodeURIComponent(sides.join());
  }

  /** @param {number} key */
  trackOf(key) {
    return this.#tracksByKey.get(key);
  }

  /** @param {number} axis */
  #extent(axis) {
    return this.#bounds ? this.#bounds[3 + axis] - this.#bounds[axis] : 0;
  }

  /** @param {number[]} more */
  #widen(more) {
    const known = this.#bounds ?? more;
    this.#bounds = known.map((side, i) => (i < 3 ? Math.min : Math.max)(side, more[i]));
  }

  #chooseAxis() {
    const [width, height, depth] = [0, 1, 2].map((axis) => this.#extent(axis));
    if (depth > 2 * height && depth > width / 4) this.turn();
  }

  /** @param {Table} towers */
  #measureUnit(towers) {
    const ranges = towers.column("range").filter((range) => range > 0 && range < Infinity);
    const usual = ranges.sort()[ranges.length >> 1] / UNITS_IN_RANGE;
    const extent = Math.max(this.#extent(0), this.#extent(1), this.#extent(2));
    if (!usual) return extent / 40 || 1;
    return extent ? Math.min(usual, extent / 8) : usual;
  }

  /** @param {Table} critters */
  #follow(critters) {
    const [keys, xs, ys, hps] = ["key", "x", this.downAxis, "hp"].map((n) => critters.column(n));
    const seen = ++this.#frames;
    this.ground.wear(this, critters);
    this.tracks = Array.from(keys, (key, row) => {
      const x = xs[row];
      const y = ys[row];
      let track = this.#tracksByKey.get(key);
      if (!track) this.#tracksByKey.set(key, (track = { x, y, heading: 0, fullHp: 0, seen }));
      if (Math.abs(x - track.x) + Math.abs(y - track.y) > this.unit / 8) {
        track.heading = Math.atan2(y - track.y, x - track.x);
        track.x = x;
        track.y = y;
      }
      // The protocol has no full health, so the most that has been seen stands in for it.
      track.fullHp = Math.max(track.fullHp, hps[row]);
      track.seen = seen;
      return track;
    });
    if (seen % FRAMES_TO_FORGET === 0) this.#forgetBefore(seen - FRAMES_TO_FORGET / 8);
  }

  /** @param {number} frame */
  #forgetBefore(frame) {
    for (const [key, track] of this.#tracksByKey) {
      if (track.seen < frame) this.#tracksByKey.delete(key);
    }
  }
}
