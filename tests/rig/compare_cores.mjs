// Runs every 16-bit opcode from seeded random states, through the quick interpreter and through rp2040js.
// Prints how many the quick one took, and the opcodes on which the two differed.
import { pathToFileURL } from 'node:url';
import { adopt, burst } from '../../tools/rig/emulator/thumb.mjs';

const { RP2040 } = await import(pathToFileURL(process.argv[2]));
const RAM = 0x20000000;
const SPAN = 2048; // all that the random addresses and their offsets can reach
const EDGES = [0, 1, 2, 4, 8, 31, 32, 33, 0x7fffffff, 0x80000000, 0xffffffff];
let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0);
const below = (n) => (random() >>> 8) % n;
const values = [random, () => EDGES[below(EDGES.length)], () => RAM + 64 + 4 * below(64), () => RAM + below(256)];

const [quick, reference] = [new RP2040(), new RP2040()];
adopt(quick);
quick.flash.fill(0xff);
const memory = Uint8Array.from({ length: SPAN }, () => below(256));
const state = ({ core }) => [...core.registers, core.APSR, core.cycles].join();
const ram = (chip) => chip.sram.subarray(0, SPAN);
const different = new Set();
let taken = 0;
for (let round = 0; round < 4 << 16; round++) {
  const opcode = round & 0xffff;
  const registers = Uint32Array.from({ length: 16 }, () => values[below(values.length)]());
  registers[13] = RAM + 512;
  registers[15] = RAM + 600 + 2 * below(2);
  const [flags, following] = [random(), below(1 << 16)];
  for (const chip of [quick, reference]) {
    chip.sram.set(memory);
    chip.writeUint16(registers[15], opcode);
    chip.writeUint16(registers[15] + 2, following);
    chip.core.registers.set(registers);
    Object.assign(chip.core, { APSR: flags, cycles: 0 });
  }
  if (burst(quick.core, 1, 100)) {
    taken++;
    reference.core.executeInstruction();
  }
  if (state(quick) !== state(reference) || Buffer.compare(ram(quick), ram(reference))) different.add(opcode);
}
console.log(JSON.stringify({ taken, different: [...different].slice(0, 20).map((op) => op.toString(16)) }));
