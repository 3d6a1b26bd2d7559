// How each thing looks, given where it is on the screen.

/** @typedef {CanvasRenderingContext2D} Pen */

export const TURN = 2 * Math.PI;
const INK = "#0b111b";

/** By policy. Each has a shape as well, for those who cannot tell the colours apart. */
export const TOWER_STYLES = [
  { color: "#5ad1ff", sides: 0, tilt: 0 },
  { color: "#7c9bff", sides: 4, tilt: TURN / 8 },
  { color: "#4be3b0", sides: 6, tilt: 0 },
  { color: "#c9ecff", sides: 4, tilt: 0 },
  { color: "#ff7ad0", sides: 5, tilt: -TURN / 4 },
  { color: "#b5e853", sides: 3, tilt: -TURN / 4 },
  { color: "#b98bff", sides: 8, tilt: TURN / 16 },
];

/** From full health to nearly none, and then the dead. Critters are warm, and towers cool. */
export const HEALTH_COLORS = ["#ffd98a", "#ffb85c", "#ff8c4b", "#ff5a5a", "#566178"];

/** @param {number} health From 0 to 1, or NaN if the game sends no hp. */
export function healthBand(health) {
  if (health <= 0) return HEALTH_COLORS.length - 1;
  return health < 1 ? Math.min(3, Math.ceil((1 - health) * 3.5)) : 0;
}

/**
 * Sizes the canvas to its element, clears it, and gives a pen that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((px) => Math.round(px * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}

/**
 * @param {Pen} pen
 * @param {string} color
 * @param {number} width
 */
export function stroke(pen, color, width) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {string} color
 */
export function fill(pen, color) {
  pen.fillStyle = color;
  pen.fill();
}

/**
 * @typedef {{x: number, y: number, size: number}} Spot
 * @param {Pen} pen
 * @param {Spot} spot
 */
export function traceCircle(pen, { x, y, size }) {
  pen.beginPath();
  pen.arc(x, y, size, 0, TURN);
}

/**
 * @param {Pen} pen
 * @param {Spot} spot
 * @param {number[][]} corners Each an angle, and a distance as a share of the size.
 */
function traceShape(pen, { x, y, size }, corners, tilt = 0) {
  pen.beginPath();
  for (const [angle, reach] of corners) {
    const far = reach * size;
    pen.lineTo(x + Math.cos(angle + tilt) * far, y + Math.sin(angle + tilt) * far);
  }
  pen.closePath();
}

/** @param {number} sides */
function regular(sides) {
  return Array.from({ length: sides }, (_, i) => [(i * TURN) / sides, 0.9 + 1.2 / sides]);
}

const DART = [[0, 1.5], [2.35, 1.4], [TURN / 2, 0.35], [-2.35, 1.4]];

/**
 * @param {Pen} pen
 * @param {Spot} spot
 * @param {number} policy
 * @param {number} aim The angle to its first target, or NaN.
 */
export function paintTower(pen, spot, policy, aim) {
  const { color, sides, tilt } = TOWER_STYLES[policy];
  const { x, y, size } = spot;
  if (sides) traceShape(pen, spot, regular(sides), tilt);
  else traceCircle(pen, { x, y, size: 1.08 * size });
  if (size < 5) return fill(pen, color);
  fill(pen, INK);
  fill(pen, `${color}38`);
  stroke(pen, color, Math.max(1.25, size / 7));
  if (!Number.isNaN(aim)) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x + Math.cos(aim) * size * 1.15, y + Math.sin(aim) * size * 1.15);
    stroke(pen, INK, size / 2);
    stroke(pen, color, size / 3.5);
  }
  traceCircle(pen, { x, y, size: 0.38 * size });
  fill(pen, color);
}

/**
 * Critters of the first layer are round, those of the second darts, and any others rings.
 * @param {Pen} pen
 * @param {Spot} spot
 * @param {{health: number, layers: number, heading: number}} critter
 */
export function paintCritter(pen, spot, { health, layers, heading }) {
  const color = HEALTH_COLORS[healthBand(health)];
  if ((layers & 3) === 2) traceShape(pen, spot, DART, heading);
  else traceCircle(pen, spot);
  stroke(pen, INK, 2.5);
  fill(pen, layers & 3 ? color : `${color}30`);
  if (!(layers & 3)) stroke(pen, color, 1.5);
  if (!(health > 0 && health < 1) || spot.size < 4) return;
  const width = Math.max(2 * spot.size, 14);
  const [left, top] = [spot.x - width / 2, spot.y - spot.size - 7];
  pen.fillStyle = INK;
  pen.fillRect(left - 1, top - 1, width + 2, 5);
  pen.fillStyle = "#3a465e";
  pen.fillRect(left, top, width, 3);
  pen.fillStyle = color;
  pen.fillRect(left, top, width * health, 3);
}

/**
 * Four corners around a target that a lock holds.
 * @param {Pen} pen
 * @param {Spot} spot
 * @param {string} color
 */
export function paintLock(pen, { x, y, size }, color) {
  pen.beginPath();
  for (const across of [-size, size]) {
    for (const down of [-size, size]) {
      pen.moveTo(x + across, y + down / 2);
      pen.lineTo(x + across, y + down);
      pen.lineTo(x + across / 2, y + down);
    }
  }
  stroke(pen, color, size < 6 ? 1 : 1.75);
}
