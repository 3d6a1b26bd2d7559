// The server is never told a map's roads, so the viewer lets the critters wear them in.

/** @typedef {import("./camera.js").Box} Box */

const SIDE_PX = 1600;
const STEPS_A_FRAME_MAX = 200;
const ROAD = "#1d2738";

export class Ground {
  canvas = new OffscreenCanvas(1, 1);
  /** @type {Box | null} What the canvas covers: a square. */
  box = null;
  #turn = 0;

  /**
   * Call it before the match's tracks move on.
   * @param {import("./match.js").Match} match
   * @param {import("./frame.js").Table} critters
   */
  wear(match, critters) {
    const { left, top, right } = this.#cover(match.box);
    const scale = SIDE_PX / (right - left);
    const [keys, xs, ys, layers] = ["key", "x", match.downAxis, "layers"].map((name) =>
      critters.column(name),
    );
    const pen = this.#pen();
    pen.strokeStyle = ROAD;
    pen.lineCap = "round";
    pen.lineWidth = 0.75 * match.unit * scale;
    const stride = Math.ceil(critters.rows / STEPS_A_FRAME_MAX) || 1;
    for (let row = this.#turn++ % stride; row < critters.rows; row += stride) {
      const last = match.trackOf(keys[row]);
      if (!(layers[row] & 1) || !last) continue;
      if (Math.hypot(xs[row] - last.x, ys[row] - last.y) > match.unit) continue;
      pen.beginPath();
      pen.moveTo((last.x - left) * scale, (last.y - top) * scale);
      pen.lineTo((xs[row] - left) * scale, (ys[row] - top) * scale);
      pen.stroke();
    }
  }

  #pen() {
    return /** @type {OffscreenCanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  /**
   * Grows by more than it must, since each time blurs what is there.
   * @param {Box} wanted
   */
  #cover(wanted) {
    const { box: old, canvas: oldCanvas } = this;
    const holdsAcross = old && old.left <= wanted.left && old.right >= wanted.right;
    if (holdsAcross && old.top <= wanted.top && old.bottom >= wanted.bottom) return old;
    const side = 1.4 * Math.max(wanted.right - wanted.left, wanted.bottom - wanted.top);
    const left = (wanted.left + wanted.right - side) / 2;
    const top = (wanted.top + wanted.bottom - side) / 2;
    this.box = { left, top, right: left + side, bottom: top + side };
    this.canvas = new OffscreenCanvas(SIDE_PX, SIDE_PX);
    if (old) {
      const scale = SIDE_PX / side;
      const size = (old.right - old.left) * scale;
      const [x, y] = [(old.left - left) * scale, (old.top - top) * scale];
      this.#pen().drawImage(oldCanvas, x, y, size, size);
    }
    return this.box;
  }
}
