// Runs the probe's `main`. A panic traps, which ends node with a failure.
import { readFileSync } from "node:fs";

const print = (at, length) =>
  process.stdout.write(new Uint8Array(instance.exports.memory.buffer, at, length).slice());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { node: { print } });
process.exitCode = instance.exports.main(0, 0);
