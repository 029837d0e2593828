// Runs the core.
const ROM_END = 0x4000;

export class Cpu {
  constructor(chip, onUnaligned) {
    this.chip = chip;
    this.traps = new Map();
    this.stopped = false;
    // A real Cortex-M0+ faults on an unaligned access, while rp2040js lets it pass.
    for (const [name, mask] of Object.entries({ readUint16: 1, writeUint16: 1, readUint32: 3, writeUint32: 3 })) {
      chip.core[name] = (address, value) => {
        if (address & mask) onUnaligned();
        return chip[name](address, value);
      };
    }
  }

  /** Call `routine` in place of the ROM's function at `address`. */
  trap(address, routine) {
    this.traps.set(address, routine);
  }

  stop() {
    this.stopped = true;
  }

  /** Run until the core sleeps or stops, for at most `limit` instructions. Returns their number. */
  run(limit) {
    const { chip } = this;
    const { core, clock } = chip;
    let count = 0;
    for (; count < limit && !core.waiting && !this.stopped; count++) {
      if (core.PC < ROM_END && this.traps.has(core.PC)) {
        const { PC, LR } = core;
        core.PC = LR & ~1;
        this.traps.get(PC)();
      } else {
        clock.tick((core.executeInstruction() * 1e9) / chip.clkSys);
      }
    }
    return count;
  }
}
