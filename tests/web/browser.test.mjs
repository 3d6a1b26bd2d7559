// The viewer and the JavaScript client in headless Chromium, against a real server and bot.
// Set CHROMIUM if the browser is not `chromium` on the PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { Client } from "../../tools/clients/javascript/parapet.mjs";

const root = fileURLToPath(new URL("../../", import.meta.url));
const build = process.env.PARAPET_BUILD_DIR ?? `${root}build`;
const found = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]);
// Playwright turns the sandbox off unless told otherwise, but only root needs that.
const browser = await chromium.launch({
  executablePath: String(found).trim(),
  chromiumSandbox: process.getuid() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

function start(t, program, options, variables = {}) {
  const env = { ...process.env, PARAPET_TOKEN: "", PARAPET_ADMIN_TOKEN: "", ...variables };
  const child = spawn(`${build}/${program}`, options, { env });
  t.after(() => child.kill("SIGKILL"));
  return child;
}

async function startServer(t, options = [], variables = {}) {
  const child = start(t, "parapet-server", ["--port", "0", ...options], variables);
  const server = { child };
  for await (const line of createInterface(child.stdout)) {
    const [, scheme, address] = line.match(/^listening on (\w+):\/\/(.*)/) ?? [];
    if (scheme) server[scheme] = address;
    if (scheme === "tcp") return server;
  }
  throw new Error("the server did not start");
}

function startBot(t, server, ...options) {
  return start(t, "parapet-bot", ["--connect", server.tcp, "--duration", "120", ...options]);
}

/** Sends one tick again and again. */
function play(t, server, { room, towers, critters, token }) {
  const client = new Client({ url: `tcp://${server.tcp}`, token, onTargets() {}, onError() {} });
  client.setTowers(towers, room);
  const timer = setInterval(() => client.tick(critters, { room }), 20);
  t.after(() => (clearInterval(timer), client.close()));
}

async function open(t, address) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => new URL(request.url()).host === address || faults.push(request));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`http://${address}/`);
  return page;
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const picture = (page) => page.$eval("#field", (canvas) => canvas.toDataURL());

async function pictureChanges(page, before) {
  while ((await picture(page)) === before) await page.waitForTimeout(20);
}

/** Where the towers are in the page, once the camera has come to rest. */
function towerSpots(page) {
  return page.evaluate(async () => {
    const { viewer } = await import("/main.js");
    const { left, top } = document.getElementById("field").getBoundingClientRect();
    for (let before, now; ; before = now) {
      await new Promise((resolve) => setTimeout(resolve, 150));
      now = viewer.stage?.towers.map(({ x, y }) => ({ x: x + left, y: y + top }));
      if (now && JSON.stringify(now) === JSON.stringify(before)) return now;
    }
  });
}

const PATIENT = { timeout: 120_000 };

test("a newcomer is told what to run, then watches and inspects a match", PATIENT, async (t) => {
  const server = await startServer(t);
  const page = await open(t, server.http);
  await shows(page, "#empty", `--connect ${server.tcp}`);
  const bot = startBot(t, server, "--map", "classic", "--rate", "240");
  await shows(page, "#title", "classic");
  await shows(page, "#targets", /^[1-9]/);
  await pictureChanges(page, await picture(page));
  await shows(page, "#latency", /[µm]s/);

  await page.click("#pause");
  await shows(page, "#note", "Paused");
  const [spot] = await towerSpots(page);
  const tick = await page.textContent("#tick");
  await page.mouse.click(spot.x, spot.y);
  await shows(page, "#tower-name", /^Tower \d+$/);
  await shows(page, "#settings", /Policyfirst.*Range3\.5/);

  await page.mouse.move(600, 300);
  await page.mouse.down();
  await page.mouse.move(640, 330);
  await page.mouse.up();
  const [panned, other] = await towerSpots(page);
  assert.deepEqual([panned.x - spot.x, panned.y - spot.y].map(Math.round), [40, 30]);
  await page.mouse.wheel(0, -300);
  const [near, far] = await towerSpots(page);
  const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  assert.ok(gap(near, far) > 1.5 * gap(panned, other));
  assert.equal(await page.textContent("#tick"), tick);

  const paused = await picture(page);
  await page.keyboard.press("Space");
  await pictureChanges(page, paused);
  bot.kill();
  await shows(page, "#empty", "No game");
  server.child.kill();
  await shows(page, "#trouble", "does not answer");
});

test("a page plays a tick over WebSocket", PATIENT, async (t) => {
  const page = await open(t, (await startServer(t)).http);
  const tick = await readFile(`${root}assets/ticks/nearest.json`, "utf8");
  const reply = await page.evaluate((text) => {
    const socket = new WebSocket(`ws://${location.host}/ws`);
    socket.onopen = () => socket.send(text);
    return new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data))));
  }, tick);
  assert.deepEqual(reply.assignments, [{ tower: 1, critter: 7, distance: 5 }]);
});

test("the client's example page plays only where its origin is allowed", PATIENT, async (t) => {
  const site = createServer(async ({ url }, response) => {
    const isScript = url === "/parapet.mjs";
    const file = `${root}tools/clients/javascript/${isScript ? "parapet.mjs" : "example.html"}`;
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    response.end(await readFile(file));
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const address = `127.0.0.1:${site.address().port}`;
  const page = await open(t, address);
  const allowing = [`--allow-origin=http://${address}`];
  const servers = [await startServer(t), await startServer(t, allowing)];
  await page.goto(`http://${address}/?url=ws://${servers[0].http}/ws`);
  await shows(page, "output", "--allow-origin");
  await page.goto(`http://${address}/?url=ws://${servers[1].http}/ws`);
  await shows(page, "output", "Out of range");
  await page.mouse.move(330, 240);
  await shows(page, "output", "from 50 away");
});

test("with tokens, only the admin's shows rooms, and their names stay text", PATIENT, async (t) => {
  const server = await startServer(t, [], { PARAPET_TOKEN: "pawn", PARAPET_ADMIN_TOKEN: "krön€" });
  const markup = "<i>a</i>&amp;";
  const towers = [{ id: markup, x: 0, y: 0, lock: true }];
  const critters = [{ id: markup, x: 3, y: 4 }];
  play(t, server, { room: markup, towers, critters, token: "pawn" });
  const page = await open(t, server.http);
  await page.fill("#token", "pawn");
  await page.keyboard.press("Enter");
  await shows(page, "#rejected", "not the admin token");
  assert.equal(await page.locator("#rooms button").count(), 0);
  await page.fill("#token", "krön€ ");
  await page.keyboard.press("Enter");
  await shows(page, "#title", markup);
  await page.keyboard.press("]");
  await shows(page, "#shots", `${markup}lock5`);
  await shows(page, "#rooms", markup);
  assert.equal(await page.locator("i").count(), 0);
});

test("rooms of one name are told apart, and each is fitted to the screen", PATIENT, async (t) => {
  const server = await startServer(t);
  const page = await open(t, server.http);
  const layouts = [
    [{ x: -16e6, y: 16e6 }, { x: 16e6, y: -16e6 }],
    [{ x: 1e-5, y: 1e-5, range: 1e-5 }, { x: 9e-5, y: 4e-5 }],
    [{ x: 9e6, y: 1, z: 0, range: 1e30 }, { x: 9e6 + 40, y: 2, z: 30, range: 0 }],
  ];
  for (const [i, towers] of layouts.entries()) {
    play(t, server, { room: "default", towers, critters: [] });
    await page.click(`#rooms button:has-text("connection ${i + 1} ")`);
    const [a, b] = await towerSpots(page);
    for (const { x, y } of [a, b]) assert.ok(x > 252 && x < 1100 && y > 60 && y < 670, `${x} ${y}`);
    assert.ok(Math.abs(a.x - b.x) > 200 && Math.abs(a.y - b.y) > 200, `layout ${i}`);
  }
});

test("the horde is thinned, and the page says so", PATIENT, async (t) => {
  const server = await startServer(t);
  const page = await open(t, server.http);
  startBot(t, server, "--map", "horde", "--packed", "--rate", "120");
  await shows(page, "#note", /Drawing 1\d,\d{3} of [2-9]\d,\d{3} critters/);
  await pictureChanges(page, await picture(page));
});

test("promtool accepts the metrics", PATIENT, async (t) => {
  const server = await startServer(t);
  await once(startBot(t, server, "--duration", "0.2"), "exit");
  const input = await (await fetch(`http://${server.http}/metrics`)).text();
  assert.match(input, /^parapet_ticks_total\{engine="cpu"\} [1-9]/m);
  execFileSync("promtool", ["check", "metrics"], { input });
});
