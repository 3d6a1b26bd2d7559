// Asks the server for its rooms and their frames.
import { Frame } from "./frame.js";

/**
 * @typedef {{connection: number, key: string, name: string, towers: number}} Room
 * @typedef {{engine: string, game_port: number, clock_ns: number, ticks: number, tick_ns: number,
 *   room_count: number, rooms: Room[]}} Listing
 */

const TOKEN_ITEM = "parapet-admin-token";
const PATIENCE_MS = 10_000;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN_ITEM) !== null;
}

/** @param {string} token Kept for this tab alone, and never put in an address. */
export function setToken(token) {
  // A header is bytes, and the server compares UTF-8.
  const bytes = new TextEncoder().encode(token.trim());
  sessionStorage.setItem(TOKEN_ITEM, String.fromCharCode(...bytes));
}

/** @param {string} path */
async function get(path) {
  const response = await fetch(path, {
    headers: hasToken() ? { authorization: `Bearer ${sessionStorage.getItem(TOKEN_ITEM)}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/** @returns {Promise<Listing>} */
export async function fetchListing() {
  return (await get("rooms")).json();
}

/**
 * Waits for the room's next tick.
 * @param {Room} room
 * @param {string} view Where to look first, if there is too much to send.
 */
export async function fetchFrame(room, view) {
  const response = await get(`frame?connection=${room.connection}&key=${room.key}&view=${view}`);
  return new Frame(await response.arrayBuffer());
}

/**
 * Most rooms are named "default", so a room is known by its connection too.
 * @param {Room} room
 */
export function roomId(room) {
  return `${room.connection}-${room.key}`;
}
