// Drives the JavaScript client for contract.py: puppet.mjs tcp|ws PORT TOKEN TIMEOUT_S
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../tools/clients/javascript/parapet.mjs";

const [scheme, port, token, timeoutS] = process.argv.slice(2);
const room = 'r"ö\n';
const critters = [{ id: 8, x: 9, y: 9 }, { id: 7, x: 3, y: 4 }];
const replies = [];
let fumbles = false;

const client = new Client({
  url: `${scheme}://127.0.0.1:${port}/ws`,
  token,
  timeoutMs: 1000 * timeoutS,
  retryMs: 50,
  onTargets({ room: echoed, tick, assignments: [{ critter, distance, locked }] }) {
    assert.equal(echoed, room);
    replies.push(`${tick} ${critter} ${distance} ${locked ? "locked" : "free"}`);
    if (fumbles) throw new Error("fumbled");
  },
  onError: ({ code, message }) => replies.push(`${code}: ${message}`),
});

async function play(tick) {
  while (!tick()) await sleep(10);
  while (!replies.length) await sleep(1);
  return replies.shift();
}

const commands = {
  towers: (x, policy) => client.setTowers([{ id: 1, x: +x, y: 0, policy, lock: true }], room),
  tick: () => play(() => client.tick(critters.values(), { room })),
  packed(count) {
    const id = [...Array(+count).keys()];
    const x = new Float64Array(+count).fill(50).fill(3, -1);
    return play(() => client.tickPacked({ id, x, y: new Float32Array(+count).fill(4) }, { room }));
  },
  burst: (count) => [...Array(+count)].filter(() => client.tick(critters, { room })).length,
  reply: () => play(() => true),
  misuse() {
    try {
      client.tickPacked({ id: [2 ** 31], x: [0], y: [0] }, { room });
    } catch (error) {
      return error;
    }
  },
  fumble() {
    fumbles = true;
    process.on("uncaughtException", ({ message }) => assert.equal(message, "fumbled"));
  },
  leave: () => client.leave(room),
};

for await (const line of createInterface(process.stdin)) {
  const [command, ...words] = line.split(" ");
  console.log(String((await commands[command](...words)) ?? "ok"));
}
