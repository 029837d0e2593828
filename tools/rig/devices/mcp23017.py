"""Microchip MCP23017, with its registers paired (BANK = 0) and without its interrupts."""

from rig.devices.device import RegisterDevice

IODIR, IPOL, IOCON, GPPU, GPIO, OLAT = 0x00, 0x02, 0x0A, 0x0C, 0x12, 0x14


class MCP23017(RegisterDevice):
    """`driven` maps pins, 0 to 7 for port A and 8 to 15 for B, to levels. A floating pin reads 0."""

    def __init__(self, address: int = 0x20) -> None:
        super().__init__(address)
        self.driven: dict[int, int] = {}

    def reset(self) -> None:
        super().reset()
        self.registers[IODIR : IODIR + 2] = b"\xff\xff"

    def following(self, register: int) -> int:
        return (register + 1) % (OLAT + 2)

    def load(self, register: int) -> int:
        port = register & 1
        if register - port != GPIO:
            return self.registers[register]
        inputs, pulls = self.registers[IODIR + port], self.registers[GPPU + port]
        levels = sum(self.driven.get(8 * port + bit, pulls >> bit & 1) << bit for bit in range(8))
        return (levels ^ self.registers[IPOL + port]) & inputs | self.registers[OLAT + port] & ~inputs

    def store(self, register: int, value: int) -> None:
        if register & ~1 == IOCON:
            self.registers[IOCON] = self.registers[IOCON + 1] = value
        else:
            self.registers[register + 2 if register & ~1 == GPIO else register] = value
