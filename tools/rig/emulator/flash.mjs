// The flash chip, which rp2040js lacks. It stands in for the ROM's flash routines, and is kept in a file.
import fs from 'node:fs';

const SIZE = 2 << 20;
const SECTOR = 4096;
const PAGE = 256;
const ERASE_NANOS = 45e6; // typical for a sector
const PROGRAM_NANOS = 0.4e6; // and for a page
const ROM_FUNCTION_TABLE = 0x14;

export class Flash {
  constructor(image, firmware, rom) {
    this.bytes = new Uint8Array(SIZE).fill(0xff);
    if (fs.existsSync(image)) this.bytes.set(fs.readFileSync(image));
    this.bytes.set(firmware);
    this.file = fs.openSync(image, 'w');
    fs.writeSync(this.file, this.bytes);
    this.routines = new Map(); // two-letter code -> address
    for (let at = rom.readUInt16LE(ROM_FUNCTION_TABLE); rom.readUInt16LE(at); at += 4) {
      this.routines.set(rom.toString('latin1', at, at + 2), rom.readUInt16LE(at + 2) & ~1);
    }
    this.operations = 0;
    this.erases = 0;
    this.fatalOperation = 0;
  }

  cutAfter(count) {
    this.fatalOperation = count ? this.operations + count : 0;
  }

  connect(chip, cpu, onPowerCut) {
    chip.flash.set(this.bytes);
    const r = chip.core.registers;
    const operate = (start, length, nanos, newByte) => {
      const cut = ++this.operations === this.fatalOperation;
      const done = cut ? length >> 1 : length;
      for (let i = 0; i < done; i++) chip.flash[start + i] = this.bytes[start + i] = newByte(i);
      fs.writeSync(this.file, this.bytes, start, done, start);
      chip.clock.tick(nanos);
      if (cut) onPowerCut();
    };
    cpu.trap(this.routines.get('RE'), () => {
      this.erases += r[1] / SECTOR;
      operate(r[0], r[1], (ERASE_NANOS * r[1]) / SECTOR, () => 0xff);
    });
    cpu.trap(this.routines.get('RP'), () => {
      // Programming can only clear bits.
      operate(r[0], r[2], (PROGRAM_NANOS * r[2]) / PAGE, (i) => this.bytes[r[0] + i] & chip.readUint8(r[1] + i));
    });
    for (const code of ['IF', 'EX', 'FC', 'CX']) cpu.trap(this.routines.get(code), () => {});
  }
}
