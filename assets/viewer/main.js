// The viewer: keeps the list of rooms fresh, follows the chosen one, and answers the controls.
import { Camera, watchGestures } from "./camera.js";
import { fetchFrame, fetchListing, hasToken, Refusal, roomId, setToken } from "./feed.js";
import { Match } from "./match.js";
import {
  byId, canvasById, showDialog, showInspector, showLegend, showSummary, showTrouble, Sidebar,
} from "./panels.js";
import { freshPen } from "./paint.js";
import { Stage } from "./stage.js";

/** @typedef {import("./feed.js").Room} Room */

const LISTING_EVERY_MS = 1000;
const BACKDROP_EVERY_MS = 250;
const KEY_PAN_PX = 80;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A hidden tab gets none of these, and so stops asking the server for frames. */
const nextPaint = () => new Promise(requestAnimationFrame);

class Viewer {
  /** @type {Room | null} */
  room = null;
  match = new Match();
  camera = new Camera();
  sidebar = new Sidebar((room) => this.watch(room));
  /** @type {Stage | null} */
  stage = null;
  /** @type {number | null} */
  selectedKey = null;
  isPaused = false;
  hasEnded = false;
  isDrawDue = false;
  backdropDueMs = 0;

  /** @param {Room | null} room */
  watch(room) {
    this.room = room;
    this.match = new Match();
    Object.assign(this.camera, { scale: 0, isFitting: true });
    this.selectedKey = null;
    this.hasEnded = false;
    this.sidebar.mark(room);
    this.setPaused(false);
    if (!room) return;
    history.replaceState(null, "", `#${roomId(room)}`);
    this.follow(room, this.match);
  }

  /**
   * Asks for one frame at a time, and no faster than they can be drawn.
   * @param {Room} room
   * @param {Match} match
   */
  async follow(room, match) {
    while (this.match === match) {
      const painted = nextPaint();
      const view = this.camera.isFitting ? "" : match.describeView(this.camera.view(1.25));
      try {
        const frame = await fetchFrame(room, view);
        if (!this.isPaused) match.accept(frame);
      } catch (error) {
        if (this.match === match) this.hasEnded = error instanceof Refusal && error.status === 404;
        await sleep(LISTING_EVERY_MS);
      }
      this.requestDraw();
      await painted;
      while (this.isPaused && this.match === match) await sleep(50);
    }
  }

  async refreshListing() {
    try {
      const listing = await fetchListing();
      const rooms = listing.rooms.sort((a, b) => a.connection - b.connection);
      this.sidebar.show(listing);
      if (!this.room || (this.hasEnded && !this.isPaused)) this.watch(this.pickRoom(rooms));
      this.sidebar.mark(this.room);
      showDialog(this.room ? null : "empty");
    } catch (error) {
      this.report(error);
    }
  }

  /** @param {Room[]} rooms Prefers the one in the address, and then a game that has reconnected. */
  pickRoom(rooms) {
    const linked = rooms.find((room) => `#${roomId(room)}` === location.hash);
    return linked ?? rooms.find((room) => room.key === this.room?.key) ?? rooms[0] ?? null;
  }

  /** @param {unknown} error */
  report(error) {
    if (!(error instanceof Refusal)) {
      showTrouble("The server does not answer", "Trying again each second.");
    } else if (error.status !== 401) {
      showTrouble("The server will not show its rooms", error.message);
    } else {
      const isNew = byId("login").hidden;
      byId("rejected").hidden = !hasToken();
      showDialog("login");
      if (isNew) byId("token").focus();
    }
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    this.isPaused = isPaused;
    byId("pause").textContent = isPaused ? "Resume" : "Pause";
    this.redrawAll();
  }

  /** @param {number} row Of a tower, or -1. */
  select(row) {
    this.selectedKey = this.stage?.frame.towers.column("key")[row] ?? null;
    this.redrawAll();
  }

  redrawAll() {
    this.backdropDueMs = 0;
    this.requestDraw();
  }

  async requestDraw() {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    await nextPaint();
    this.isDrawDue = false;
    this.draw();
  }

  draw() {
    const { room, match, camera } = this;
    const { frame } = match;
    const field = canvasById("field");
    byId("bar").hidden = !frame;
    showLegend(frame);
    if (!room || !frame) return this.clear();
    Object.assign(camera, { width: field.clientWidth, height: field.clientHeight });
    const selected = frame.towers.column("key").indexOf(this.selectedKey ?? NaN);
    const isMoving = camera.approach(match.box);
    this.stage = new Stage(match, frame, camera, selected);
    if (isMoving || performance.now() >= this.backdropDueMs) {
      this.stage.drawBackdrop(canvasById("backdrop"));
      this.backdropDueMs = performance.now() + BACKDROP_EVERY_MS;
    }
    this.stage.drawField(field);
    showSummary(room, frame, this.describeStillness());
    showInspector(frame, selected);
    byId("plane").hidden = !match.hasDepth;
    byId("plane").textContent = `x–${match.downAxis}`;
    if (isMoving) this.requestDraw();
  }

  clear() {
    this.stage = null;
    for (const id of ["backdrop", "field"]) freshPen(canvasById(id));
    for (const id of ["note", "inspector"]) byId(id).hidden = true;
  }

  describeStillness() {
    if (this.isPaused) return "Paused; the match goes on";
    if (this.hasEnded) return "This room has ended";
    return this.match.isTicking ? "" : "Waiting for this room's next tick";
  }
}

/** @param {Viewer} viewer */
function connectControls(viewer) {
  const { camera } = viewer;
  const fit = () => (camera.isFitting = true);
  const pause = () => viewer.setPaused(!viewer.isPaused);
  const deselect = () => viewer.select(-1);
  const plane = () => (viewer.match.turn(), fit());
  /** @param {number} step */
  const selectNext = (step) => {
    const { towers = [], selected = -1 } = viewer.stage ?? {};
    viewer.select((Math.max(selected + step, -1) + towers.length) % towers.length);
  };
  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = {
    " ": pause,
    f: fit,
    F: fit,
    Escape: deselect,
    "]": () => selectNext(1),
    "[": () => selectNext(-1),
    "+": () => camera.zoom(1.4),
    "=": () => camera.zoom(1.4),
    "-": () => camera.zoom(1 / 1.4),
    ArrowLeft: () => camera.pan(KEY_PAN_PX, 0),
    ArrowRight: () => camera.pan(-KEY_PAN_PX, 0),
    ArrowUp: () => camera.pan(0, KEY_PAN_PX),
    ArrowDown: () => camera.pan(0, -KEY_PAN_PX),
  };
  for (const [id, act] of Object.entries({ fit, pause, deselect, plane })) {
    byId(id).addEventListener("click", () => (act(), viewer.redrawAll()));
  }
  document.addEventListener("click", ({ detail: clicks, target }) => {
    // After a click with the mouse, Space should pause and not press that button again.
    if (clicks && target instanceof Element) target.closest("button")?.blur();
  });
  document.addEventListener("keydown", (event) => {
    const isTaken = event.key === " " ? "input, button" : "input";
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || document.activeElement?.matches(isTaken)) return;
    event.preventDefault();
    act();
    viewer.redrawAll();
  });
  watchGestures(byId("field"), camera, {
    moved: () => viewer.redrawAll(),
    clicked: (x, y) => viewer.select(viewer.stage?.towerAt(x, y) ?? -1),
  });
  new ResizeObserver(() => viewer.redrawAll()).observe(byId("field"));
  byId("login").addEventListener("submit", (event) => {
    event.preventDefault();
    setToken(/** @type {HTMLInputElement} */ (byId("token")).value);
    viewer.refreshListing();
  });
}

export const viewer = new Viewer();
connectControls(viewer);

(async () => {
  for (;;) {
    await viewer.refreshListing();
    await sleep(LISTING_EVERY_MS);
    await nextPaint();
  }
})();
