// Runs the core: in quick bursts while no alarm or interrupt is due, and otherwise through rp2040js.
import { adopt, burst, stopAt } from './thumb.mjs';

const ROM_END = 0x4000;
const ALIGNMENTS = { readUint16: 1, writeUint16: 1, readUint32: 3, writeUint32: 3 };

export class Cpu {
  constructor(chip, onUnaligned) {
    this.chip = chip;
    this.traps = new Map();
    this.stopped = false;
    adopt(chip);
    // A real Cortex-M0+ faults on an unaligned access, while rp2040js lets it pass.
    for (const [name, mask] of Object.entries(ALIGNMENTS)) {
      const access = chip[name].bind(chip);
      chip.core[name] = (address, value) => {
        if (address & mask) onUnaligned();
        return access(address, value);
      };
    }
  }

  /** Call `routine` in place of the ROM's function at `address`. */
  trap(address, routine) {
    this.traps.set(address, routine);
    stopAt(address);
  }

  stop() {
    this.stopped = true;
  }

  /** Run until the core sleeps or stops, for at most `limit` instructions. Returns their number. */
  run(limit) {
    const { chip } = this;
    const { core, clock } = chip;
    let count = 0;
    while (count < limit && !core.waiting && !this.stopped) {
      const nanos = 1e9 / chip.clkSys;
      const before = core.cycles;
      const quiet = clock.nextAlarm ? Math.min(clock.nanosToNextAlarm / nanos, 1e8) | 0 : 1e8;
      if (!core.interruptsUpdated) {
        count += burst(core, limit - count, quiet);
        clock.tick((core.cycles - before) * nanos);
        if (count === limit) break;
      }
      count++;
      const routine = core.PC < ROM_END && this.traps.get(core.PC);
      if (routine) {
        core.PC = core.LR & ~1;
        routine();
      } else {
        clock.tick(core.executeInstruction() * nanos);
      }
    }
    return count;
  }
}
