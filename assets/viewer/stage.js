// Draws a match on two canvases: what moves on one, and what seldom changes on another behind it.
import {
  fill, freshPen, HEALTH_COLORS, healthBand, paintCritter, paintLock, paintTower, stroke,
  TOWER_STYLES, traceCircle, TURN,
} from "./paint.js";

/**
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./frame.js").Frame} Frame
 * @typedef {import("./frame.js").Table} Table
 * @typedef {import("./match.js").Match} Match
 * @typedef {import("./paint.js").Pen} Pen
 * @typedef {import("./paint.js").Spot} Spot
 */

/** Past these numbers on the screen, each thing is drawn more plainly. */
const DETAILED_CRITTERS_MAX = 1200;
const DETAILED_TOWERS_MAX = 96;
const GRID_PX_MIN = 36;
const HUGE_PX = 30_000;

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** One frame, as one camera sees it. */
export class Stage {
  /**
   * @param {Match} match
   * @param {Frame} frame
   * @param {Camera} camera
   * @param {number} selected The row of the chosen tower, or -1.
   */
  constructor(match, frame, camera, selected) {
    this.match = match;
    this.frame = frame;
    this.camera = camera;
    this.selected = selected;
    this.unitPx = match.unit * camera.scale;
    const isCrowded = frame.towers.total > DETAILED_TOWERS_MAX;
    const size = clamp((isCrowded ? 0.26 : 0.4) * this.unitPx, isCrowded ? 2.4 : 6, 18);
    this.towers = this.#place(frame.towers, () => size);
    this.isBusy = this.towers.filter((spot) => this.#shows(spot)).length > DETAILED_TOWERS_MAX;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {number} The row of the tower at that pixel, or -1.
   */
  towerAt(x, y) {
    const gaps = this.towers.map((spot) => Math.hypot(spot.x - x, spot.y - y) - spot.size);
    const least = Math.min(...gaps);
    return least < 10 ? gaps.indexOf(least) : -1;
  }

  /** @param {HTMLCanvasElement} canvas */
  drawBackdrop(canvas) {
    const { camera } = this;
    const pen = freshPen(canvas, camera.width, camera.height);
    const { box, canvas: roads } = this.match.ground;
    if (box) {
      const side = (box.right - box.left) * camera.scale;
      pen.drawImage(roads, camera.screenX(box.left), camera.screenY(box.top), side, side);
    }
    this.#drawGrid(pen);
    this.towers.forEach((_, row) => this.#drawRange(pen, row));
  }

  /** @param {HTMLCanvasElement} canvas */
  drawField(canvas) {
    const pen = freshPen(canvas, this.camera.width, this.camera.height);
    const { critters, targets } = this.frame;
    const targetSpots = this.#placeCritters(targets);
    const crowd = this.#placeCritters(critters);
    const shown = crowd.reduce((count, spot) => count + Number(this.#shows(spot)), 0);
    const isDetailed = shown <= DETAILED_CRITTERS_MAX;
    if (!isDetailed) this.#drawDots(pen, crowd);
    const aims = this.#drawBeams(pen, targetSpots);
    this.#drawCritters(pen, critters, crowd, isDetailed ? 0 : 4);
    // Thinning may have left a target out of the crowd.
    if (critters.rows < critters.total) {
      this.#drawCritters(pen, targets, targetSpots, isDetailed ? 0 : 3);
    }
    this.#markTargets(pen, targetSpots);
    this.#drawTowers(pen, aims);
  }

  /**
   * @param {Table} table
   * @param {(row: number) => number} sizeOf
   * @returns {Spot[]}
   */
  #place(table, sizeOf) {
    const { camera } = this;
    const ys = table.column(this.match.downAxis);
    return Array.from(table.column("x"), (x, row) => ({
      x: camera.screenX(x),
      y: camera.screenY(ys[row]),
      size: sizeOf(row),
    }));
  }

  /** @param {Table} table */
  #placeCritters(table) {
    const radii = table.column("radius");
    const isSwarm = this.frame.critters.total > DETAILED_CRITTERS_MAX;
    const least = isSwarm ? clamp(0.045 * this.unitPx, 0.8, 6) : clamp(0.15 * this.unitPx, 3, 8);
    return this.#place(table, (row) => clamp(0.8 * radii[row] * this.camera.scale, least, HUGE_PX));
  }

  /** @param {Spot} spot */
  #shows({ x, y, size }) {
    const reach = size + 8;
    const { width, height } = this.camera;
    return x > -reach && y > -reach && x < width + reach && y < height + reach;
  }

  /** @param {number} tower */
  #colorOf(tower) {
    return TOWER_STYLES[this.frame.towers.column("policy")[tower]].color;
  }

  /** @param {Pen} pen */
  #drawGrid(pen) {
    const { camera } = this;
    const decade = 10 ** Math.floor(Math.log10(GRID_PX_MIN / camera.scale));
    const step = decade * ([1, 2, 5].find((n) => n * decade * camera.scale >= GRID_PX_MIN) ?? 10);
    const stepPx = step * camera.scale;
    pen.fillStyle = "#8cb0ff0a";
    for (let x = camera.screenX(0) % stepPx; x < camera.width; x += stepPx) {
      pen.fillRect(Math.round(x), 0, 1, camera.height);
    }
    for (let y = camera.screenY(0) % stepPx; y < camera.height; y += stepPx) {
      pen.fillRect(0, Math.round(y), camera.width, 1);
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} row
   */
  #drawRange(pen, row) {
    const [outer, inner] = ["range", "min_range"].map((name) => ({
      ...this.towers[row],
      size: this.frame.towers.column(name)[row] * this.camera.scale,
    }));
    if (outer.size > HUGE_PX || !this.#shows(outer)) return;
    const color = this.#colorOf(row);
    const isSelected = row === this.selected;
    traceCircle(pen, outer);
    pen.moveTo(inner.x + inner.size, inner.y);
    pen.arc(inner.x, inner.y, inner.size, 0, TURN, true);
    if (isSelected || this.towers.length <= DETAILED_TOWERS_MAX) {
      const glow = pen.createRadialGradient(outer.x, outer.y, 0, outer.x, outer.y, outer.size);
      glow.addColorStop(0, color + (isSelected ? "08" : "16"));
      glow.addColorStop(isSelected ? 0.7 : 0.45, color + (isSelected ? "0c" : "00"));
      glow.addColorStop(1, color + (isSelected ? "26" : "00"));
      pen.fillStyle = glow;
      pen.fill();
    }
    const strength = this.isBusy ? "12" : this.towers.length > 24 ? "26" : "38";
    stroke(pen, color + (isSelected ? "d0" : strength), isSelected ? 1.5 : 1);
  }

  /**
   * @param {Pen} pen
   * @param {Spot[]} spots
   */
  #drawDots(pen, spots) {
    const hps = this.frame.critters.column("hp");
    /** @type {Spot[][]} */
    const bands = HEALTH_COLORS.map(() => []);
    spots.forEach((spot, row) => {
      if (this.#shows(spot)) bands[healthBand(health(hps[row], this.match.tracks[row]))].push(spot);
    });
    bands.forEach((band, i) => {
      pen.fillStyle = `${HEALTH_COLORS[i]}98`;
      for (const { x, y, size } of band) {
        const half = 0.9 * Math.min(size, 2);
        pen.fillRect(x - half, y - half, 2 * half, 2 * half);
      }
    });
  }

  /**
   * @param {Pen} pen
   * @param {Table} table
   * @param {Spot[]} spots
   * @param {number} sizeMin Smaller ones are left out.
   */
  #drawCritters(pen, table, spots, sizeMin) {
    const [keys, hps, layers] = ["key", "hp", "layers"].map((name) => table.column(name));
    spots.forEach((spot, row) => {
      if (spot.size < sizeMin || !this.#shows(spot)) return;
      const track = this.match.trackOf(keys[row]);
      const heading = track?.heading ?? 0;
      paintCritter(pen, spot, { health: health(hps[row], track), layers: layers[row], heading });
    });
  }

  /**
   * @param {Pen} pen
   * @param {Spot[]} targets
   * @returns {number[]} For each tower, the angle to its first target.
   */
  #drawBeams(pen, targets) {
    const [towerRows, locked] = ["tower", "locked"].map((name) => this.frame.targets.column(name));
    const aims = this.towers.map(() => NaN);
    targets.forEach((target, row) => {
      const tower = towerRows[row];
      const from = this.towers[tower];
      if (Number.isNaN(aims[tower])) aims[tower] = Math.atan2(target.y - from.y, target.x - from.x);
      const color = this.#colorOf(tower);
      const isBold = locked[row] || tower === this.selected;
      pen.beginPath();
      pen.moveTo(from.x, from.y);
      pen.lineTo(target.x, target.y);
      if (this.isBusy && tower !== this.selected) return stroke(pen, `${color}b0`, 0.9);
      stroke(pen, `${color}24`, isBold ? 7 : 5);
      stroke(pen, color + (isBold ? "" : "c0"), isBold ? 2 : 1.25);
    });
    return aims;
  }

  /**
   * @param {Pen} pen
   * @param {Spot[]} targets
   */
  #markTargets(pen, targets) {
    const [towerRows, locked] = ["tower", "locked"].map((name) => this.frame.targets.column(name));
    targets.forEach((target, row) => {
      const around = { ...target, size: target.size + (this.isBusy ? 3 : 6) };
      if (locked[row]) {
        paintLock(pen, around, this.#colorOf(towerRows[row]));
      } else if (towerRows[row] === this.selected) {
        traceCircle(pen, around);
        stroke(pen, "#fff", 1.5);
      }
    });
  }

  /**
   * @param {Pen} pen
   * @param {number[]} aims
   */
  #drawTowers(pen, aims) {
    const policies = this.frame.towers.column("policy");
    this.towers.forEach((spot, row) => {
      if (!this.#shows(spot)) return;
      if (row === this.selected) {
        traceCircle(pen, { ...spot, size: 1.35 * spot.size + 5 });
        fill(pen, "#ffffff18");
        stroke(pen, "#fff", 1.5);
      }
      paintTower(pen, spot, policies[row], aims[row]);
    });
  }
}

/**
 * @param {number} hp
 * @param {import("./match.js").Track | undefined} track
 */
function health(hp, track) {
  return hp <= 0 ? 0 : hp / (track?.fullHp ?? hp);
}
