// From the game's coordinates to CSS pixels, and the gestures that change that.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** The bar and the legend lie over the map. */
const COVERED_TOP_PX = 72;
const COVERED_BOTTOM_PX = 50;
const MARGIN_PX = 16;
const CLICK_SLOP_PX = 4;
const ZOOM_OUT_MAX = 16;
const ZOOM_IN_MAX = 1e8;

export class Camera {
  /** The point at the middle of the canvas. */
  x = 0;
  y = 0;
  /** Pixels for one of the game's lengths; 0 until the first fit. */
  scale = 0;
  width = 0;
  height = 0;
  /** It keeps the whole room in view until the user moves it. */
  isFitting = true;
  #fittingScale = 1;

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  /**
   * @param {number} reach 1 for just what is on the screen.
   * @returns {Box}
   */
  view(reach) {
    const [across, down] = [this.width, this.height].map((px) => (reach * px) / 2 / this.scale);
    const { x, y } = this;
    return { left: x - across, top: y - down, right: x + across, bottom: y + down };
  }

  /**
   * Moves part of the way to showing the box.
   * @param {Box} box
   * @returns {boolean} Whether it moved.
   */
  approach({ left, top, right, bottom }) {
    const width = Math.max(this.width - 2 * MARGIN_PX, 1);
    const height = Math.max(this.height - COVERED_TOP_PX - COVERED_BOTTOM_PX, 1);
    const scale = Math.min(width / (right - left), height / (bottom - top));
    this.#fittingScale = scale;
    if (!this.isFitting) return false;
    const x = (left + right) / 2;
    const y = (top + bottom - (COVERED_TOP_PX - COVERED_BOTTOM_PX) / scale) / 2;
    const zoom = Math.abs(Math.log(scale / this.scale));
    const errorPx = Math.hypot(x - this.x, y - this.y) * scale + (zoom * this.width) / 2;
    if (errorPx < 1) return false;
    const share = zoom > 2 || errorPx < 4 ? 1 : 0.25;
    this.x += (x - this.x) * share;
    this.y += (y - this.y) * share;
    this.scale += (scale - this.scale) * share;
    return true;
  }

  /**
   * @param {number} acrossPx
   * @param {number} downPx
   */
  pan(acrossPx, downPx) {
    if (!this.scale) return;
    this.isFitting = false;
    this.x -= acrossPx / this.scale;
    this.y -= downPx / this.scale;
  }

  /**
   * Keeps the point under that pixel in place.
   * @param {number} factor
   */
  zoom(factor, atX = this.width / 2, atY = this.height / 2) {
    if (!this.scale) return;
    const [across, down] = [atX - this.width / 2, atY - this.height / 2];
    const least = this.#fittingScale / ZOOM_OUT_MAX;
    this.pan(-across, -down);
    this.scale = Math.min(Math.max(this.scale * factor, least), this.#fittingScale * ZOOM_IN_MAX);
    this.pan(across, down);
  }
}

/**
 * Dragging pans, the wheel or a pinch zooms, and a press that stays in place is a click.
 * @param {HTMLElement} element
 * @param {Camera} camera
 * @param {{moved: () => void, clicked: (x: number, y: number) => void}} listener
 */
export function watchGestures(element, camera, listener) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let isClick = false;

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    isClick = pointers.size === 1;
  });
  element.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last || (isClick && Math.hypot(x - last.x, y - last.y) < CLICK_SLOP_PX)) return;
    isClick = false;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    if (other) {
      const before = Math.hypot(last.x - other.x, last.y - other.y) || 1;
      camera.zoom(Math.hypot(x - other.x, y - other.y) / before, other.x, other.y);
    } else {
      camera.pan(x - last.x, y - last.y);
    }
    pointers.set(pointerId, { x, y });
    listener.moved();
  });
  element.addEventListener("pointerup", (event) => {
    if (isClick) listener.clicked(event.offsetX, event.offsetY);
  });
  element.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    camera.zoom(Math.exp(-pixels / 500), event.offsetX, event.offsetY);
    listener.moved();
  });
}
