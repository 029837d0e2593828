// A quick interpreter for the common Thumb instructions, with rp2040js's results and cycle counts.
// It stops before anything rare, and before any access to something other than plain, aligned memory.

// RAM, flash and ROM share one buffer. It is a constant for V8's sake, so only the newest chip works.
const RAM_START = 0x20000000;
const RAM_SIZE = 264 << 10;
const FLASH_START = 0x10000000;
const FLASH_SIZE = 2 << 20;
const ROM_SIZE = 16 << 10;
const ROM_AT = RAM_SIZE + FLASH_SIZE;
const bytes = new Uint8Array(ROM_AT + ROM_SIZE);
const halves = new Uint16Array(bytes.buffer);
const words = new Int32Array(bytes.buffer);
const r = new Int32Array(16);

const SP = 13;
const LR = 14;
const PC = 15;
const LONGEST = 12; // more cycles than any instruction takes
const UNDEFINED = 0xde00;
const BLX_LR = 0x47f0; // rp2040js has its own idea of this one

/** Move a new chip's registers and memories here. Its ROM must be loaded, and its flash is loaded later. */
export function adopt(chip) {
  bytes.fill(0, 0, RAM_SIZE);
  words.set(chip.bootrom, ROM_AT >> 2);
  r.set(chip.core.registers);
  chip.core.registers = new Uint32Array(r.buffer);
  chip.bootrom = new Uint32Array(bytes.buffer, ROM_AT);
  chip.sram = bytes.subarray(0, RAM_SIZE);
  chip.sramView = new DataView(bytes.buffer, 0, RAM_SIZE);
  chip.flash = bytes.subarray(RAM_SIZE, ROM_AT);
  chip.flashView = new DataView(bytes.buffer, RAM_SIZE, FLASH_SIZE);
}

/** Make every burst end at this address in the ROM. */
export function stopAt(address) {
  halves[(ROM_AT + address) >> 1] = UNDEFINED;
}

/** Returns the index in `bytes` of an address, or -1 if it is not plain memory. */
function locate(address) {
  if ((address - RAM_START) >>> 0 < RAM_SIZE) return (address - RAM_START) | 0;
  if ((address - FLASH_START) >>> 0 < FLASH_SIZE) return (address - FLASH_START + RAM_SIZE) | 0;
  return address >>> 0 < ROM_SIZE ? (address + ROM_AT) | 0 : -1;
}

/** The same for `count` aligned words, but only in RAM. */
function locateWords(address, count) {
  return !(address & 3) && (address - RAM_START) >>> 0 <= RAM_SIZE - 4 * count ? (address - RAM_START) | 0 : -1;
}

const BIT_COUNTS = Uint8Array.from({ length: 256 }, (_, bits) => bits.toString(2).replaceAll('0', '').length);

function loadMany(at, list) {
  for (let i = 0, word = at >> 2; list >> i; i++) if ((list >> i) & 1) r[i] = words[word++];
}

function storeMany(at, list) {
  for (let i = 0, word = at >> 2; list >> i; i++) if ((list >> i) & 1) words[word++] = r[i];
}

/** Transfer register `t` as opcodes 0101xxx do, `kind` being xxx. Returns false if rp2040js must. */
function transfer(kind, t, address) {
  const at = locate(address);
  if (at < 0 || (kind < 3 && at >= RAM_SIZE)) return false;
  switch (kind) {
    case 0: if (at & 3) return false; words[at >> 2] = r[t]; break; // STR
    case 1: if (at & 1) return false; halves[at >> 1] = r[t]; break; // STRH
    case 2: bytes[at] = r[t]; break; // STRB
    case 3: r[t] = (bytes[at] << 24) >> 24; break; // LDRSB
    case 4: if (at & 3) return false; r[t] = words[at >> 2]; break; // LDR
    case 5: if (at & 1) return false; r[t] = halves[at >> 1]; break; // LDRH
    case 6: r[t] = bytes[at]; break; // LDRB
    case 7: if (at & 1) return false; r[t] = (halves[at >> 1] << 16) >> 16; break; // LDRSH
  }
  return true;
}

/** Run at most `limit` instructions, in fewer than `budget` cycles. Returns their number. */
export function burst(core, limit, budget) {
  let pc = r[PC];
  // N is the sign of n, Z is whether z is 0, C is c, and V is the sign of v.
  let n = core.N ? -1 : 0;
  let z = core.Z ? 0 : 1;
  let c = core.C ? 1 : 0;
  let v = core.V ? -1 : 0;
  let count = 0;
  let cycles = 0;
  running: for (; count < limit && cycles + LONGEST < budget; count++) {
    const here = locate(pc);
    if (here < 0 || here & 1) break;
    const op = halves[here >> 1];
    const d = op & 7; // the usual places of register numbers and immediates
    const m = (op >> 3) & 7;
    const high = (op >> 8) & 7;
    const imm5 = (op >> 6) & 31;
    const imm8 = op & 255;
    let next = (pc + 2) | 0;
    let kind = -1; // for a load or store: how, which register, and where
    let t = d;
    let address = 0;
    let a = 0;
    let b = 0;
    switch (op >> 11) {
      case 0: // LSLS immediate
        a = r[m];
        if (imm5) c = (a >>> (32 - imm5)) & 1;
        r[d] = n = z = a << imm5;
        break;
      case 1: // LSRS immediate
      case 2: // ASRS immediate
        if (!imm5) break running;
        a = r[m];
        c = (a >> (imm5 - 1)) & 1;
        r[d] = n = z = op & 0x1000 ? a >> imm5 : (a >>> imm5) | 0;
        break;
      case 3: // ADDS, SUBS of a register or three bits
        a = r[m];
        b = op & 0x400 ? imm5 & 7 : r[imm5 & 7];
        t = (op >> 9) & 1;
        b ^= -t;
        r[d] = n = z = (a + b + t) | 0;
        c = carry(a, b, n);
        v = overflow(a, b, n);
        break;
      case 4: // MOVS
        r[high] = n = z = imm8;
        break;
      case 5: // CMP
      case 7: // SUBS
        a = r[high];
        n = z = (a - imm8) | 0;
        c = carry(a, ~imm8, n);
        v = overflow(a, ~imm8, n);
        if (op & 0x1000) r[high] = n;
        break;
      case 6: // ADDS
        a = r[high];
        r[high] = n = z = (a + imm8) | 0;
        c = carry(a, imm8, n);
        v = overflow(a, imm8, n);
        break;
      case 8:
        if (op & 0x400) {
          // Any of the sixteen registers
          t = d | ((op >> 4) & 8);
          if (((op >> 3) & 15) === PC) break running;
          b = r[(op >> 3) & 15];
          if (high === 7) {
            // BX, BLX. An address with bit 31 set may be a return from an exception.
            if (d || b < 0 || op === BLX_LR) break running;
            if (op & 0x80) r[LR] = next | 1;
            next = b & ~1;
            cycles++;
          } else if (high === 5) {
            break running; // CMP
          } else if (t === PC) {
            next = (high === 4 ? pc + 4 + b : b) & ~1; // ADD, MOV
            cycles++;
          } else {
            r[t] = (high === 4 ? r[t] + b : b) & (t === SP ? ~3 : ~0);
          }
          break;
        }
        a = r[d];
        b = r[m];
        switch (imm5) {
          case 0: r[d] = n = z = a & b; break; // ANDS
          case 1: r[d] = n = z = a ^ b; break; // EORS
          case 2: // LSLS
          case 3: // LSRS
          case 4: // ASRS
            if (b < 1 || b > 31) break running;
            c = (a >> (imm5 === 2 ? 32 - b : b - 1)) & 1;
            r[d] = n = z = imm5 === 2 ? a << b : imm5 === 3 ? (a >>> b) | 0 : a >> b;
            break;
          case 8: n = z = a & b; break; // TST
          case 9: // NEGS
            r[d] = n = z = (0 - b) | 0;
            c = carry(0, ~b, n);
            v = overflow(0, ~b, n);
            break;
          case 10: // CMP
            n = z = (a - b) | 0;
            c = carry(a, ~b, n);
            v = overflow(a, ~b, n);
            break;
          case 12: r[d] = n = z = a | b; break; // ORRS
          case 13: r[d] = n = z = Math.imul(a, b); break; // MULS
          case 14: r[d] = n = z = a & ~b; break; // BICS
          case 15: r[d] = n = z = ~b; break; // MVNS
          default: break running;
        }
        break;
      case 9: kind = 4; t = high; address = ((pc + 4) & ~3) + imm8 * 4; break; // LDR literal
      case 10:
      case 11: kind = (op >> 9) & 7; address = r[m] + r[imm5 & 7]; break; // with a register offset
      case 12: kind = 0; address = r[m] + imm5 * 4; break; // STR
      case 13: kind = 4; address = r[m] + imm5 * 4; break; // LDR
      case 14: kind = 2; address = r[m] + imm5; break; // STRB
      case 15: kind = 6; address = r[m] + imm5; break; // LDRB
      case 16: kind = 1; address = r[m] + imm5 * 2; break; // STRH
      case 17: kind = 5; address = r[m] + imm5 * 2; break; // LDRH
      case 18: kind = 0; t = high; address = r[SP] + imm8 * 4; break; // STR on the stack
      case 19: kind = 4; t = high; address = r[SP] + imm8 * 4; break; // LDR on the stack
      case 20: r[high] = ((pc + 4) & ~3) + imm8 * 4; break; // ADR
      case 21: r[high] = r[SP] + imm8 * 4; break; // ADD to SP, into a register
      case 22:
        if (high === 0) {
          r[SP] += op & 0x80 ? -4 * (op & 127) : 4 * (op & 127); // SUB, ADD
        } else if (high === 2) {
          a = op & 0x40 ? 24 : 16; // SXTH, SXTB, UXTH, UXTB
          r[d] = op & 0x80 ? (r[m] << a) >>> a : (r[m] << a) >> a;
        } else if (high >> 1 === 2) {
          b = BIT_COUNTS[imm8] + (high & 1); // PUSH
          a = locateWords((r[SP] - 4 * b) | 0, b);
          if (a < 0) break running;
          storeMany(a, imm8 | ((high & 1) << LR));
          r[SP] -= 4 * b;
          cycles += BIT_COUNTS[imm8];
        } else {
          break running;
        }
        break;
      case 23: // POP
        b = BIT_COUNTS[imm8];
        a = locateWords(r[SP], b + 1);
        if (high >> 1 !== 2 || a < 0) break running;
        if (high & 1) {
          if (words[(a >> 2) + b] < 0) break running;
          next = words[(a >> 2) + b] & ~1;
          cycles += 2;
        }
        loadMany(a, imm8);
        r[SP] += 4 * (b + (high & 1));
        cycles += b;
        break;
      case 24: // STMIA
      case 25: // LDMIA
        b = BIT_COUNTS[imm8];
        a = locateWords(r[high], b);
        if (a < 0) break running;
        if (op & 0x800) loadMany(a, imm8);
        else storeMany(a, imm8);
        if (!((imm8 >> high) & 1)) r[high] += 4 * b;
        cycles += b;
        break;
      case 26:
      case 27: // B with a condition, whose lowest bit inverts it
        switch ((op >> 9) & 7) {
          case 0: a = +(z === 0); break;
          case 1: a = c; break;
          case 2: a = +(n < 0); break;
          case 3: a = +(v < 0); break;
          case 4: a = z === 0 ? 0 : c; break;
          case 5: a = +((n ^ v) >= 0); break;
          case 6: a = +((n ^ v) >= 0 && z !== 0); break;
          default: break running;
        }
        if (a !== (high & 1)) {
          next = (pc + 4 + ((op << 24) >> 23)) | 0;
          cycles++;
        }
        break;
      case 28: // B
        next = (pc + 4 + ((op << 21) >> 20)) | 0;
        cycles++;
        break;
      case 30: // BL, within 4 MiB
        b = halves[(here >> 1) + 1];
        if (b >> 11 !== 31) break running;
        r[LR] = (pc + 4) | 1;
        next = (pc + 4 + ((op << 21) >> 9) + ((b & 0x7ff) << 1)) | 0;
        cycles += 2;
        break;
      default:
        break running;
    }
    if (kind >= 0) {
      if (!transfer(kind, t, address | 0)) break;
      cycles++;
    }
    cycles++;
    pc = next;
  }
  r[PC] = pc;
  core.N = n < 0;
  core.Z = z === 0;
  core.C = c === 1;
  core.V = v < 0;
  core.cycles += cycles;
  return count;
}

/** The carry out of `a + b`, with or without a carry in, given the result. To subtract, pass `~b`. */
function carry(a, b, sum) {
  return ((a & b) | ((a | b) & ~sum)) >>> 31;
}

/** Negative if that addition overflowed. */
function overflow(a, b, sum) {
  return (a ^ sum) & (b ^ sum);
}
