// A critter walks past a tower: node example.mjs [PORT]
import { Client } from "./parapet.mjs";

const steps = [-6, -3, 0, 3, 6];

const client = new Client({
  url: `tcp://127.0.0.1:${process.argv[2] ?? 7420}`,
  token: process.env.PARAPET_TOKEN,
  onTargets({ tick, assignments }) {
    for (const { tower, critter, distance } of assignments) {
      console.log(`tick ${tick}: tower ${tower} shoots critter ${critter} at ${distance}`);
    }
    if (tick === steps.length - 1) client.close();
  },
  onError({ code, message }) {
    console.error(`${code}: ${message}`);
    process.exitCode = 1;
    client.close();
  },
});

client.setTowers([{ id: 1, x: 0, y: 0, range: 6 }]);
for (const x of steps) client.tick([{ id: 7, x, y: 4 }]);
