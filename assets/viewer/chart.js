// The last minute of one figure, scaled from zero.
import { fill, freshPen, stroke, traceCircle } from "./paint.js";

const SAMPLES = 60;

export class Chart {
  /** @type {number[]} */
  #samples = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {string} color
   */
  constructor(canvas, color) {
    this.canvas = canvas;
    this.color = color;
  }

  /** @param {number} value */
  add(value) {
    this.#samples = [...this.#samples, value].slice(-SAMPLES);
    const pen = freshPen(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const top = 1.15 * Math.max(...this.#samples) || 1;
    const points = this.#samples.map((sample, i, all) => ({
      x: (width - 4) * (1 - (all.length - 1 - i) / Math.max(all.length - 1, 10)),
      y: (height - 3) * (1 - sample / top),
      size: 2.5,
    }));
    const last = points[points.length - 1];
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(x, y);
    stroke(pen, this.color, 1.5);
    pen.lineTo(last.x, height);
    pen.lineTo(points[0].x, height);
    const shade = pen.createLinearGradient(0, 0, 0, height);
    shade.addColorStop(0, `${this.color}50`);
    shade.addColorStop(1, `${this.color}05`);
    pen.fillStyle = shade;
    pen.fill();
    traceCircle(pen, last);
    fill(pen, this.color);
  }
}
