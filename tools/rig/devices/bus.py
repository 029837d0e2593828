"""A bus of device models, with the methods of `machine.I2C`."""

from rig.devices.device import Device

EIO = 5  # no acknowledgement, on rp2
ENODEV = 19  # the same on ESP32
ETIMEDOUT = 110


class Bus:
    """Time stands still until someone moves `now_us`, except that a failed transfer takes 100 µs."""

    def __init__(self, *devices: Device, no_answer: int = EIO) -> None:
        self.now_us = 0
        self.stuck = False  # every transfer times out
        self.connected = True  # false while the pins are taken from the controller
        self.transfers = 0
        self._no_answer = no_answer
        self._devices: dict[int, Device] = {}
        for device in devices:
            self.attach(device)

    def attach(self, device: Device) -> None:
        """Plug `device` in, which resets it."""
        device.plug_in(self.now_us)
        self._devices[device.address] = device

    def detach(self, device: Device) -> None:
        del self._devices[device.address]

    def select(self, address: int, reading: bool) -> "Device | None":
        """Begin a transfer, and return the device that acknowledges it."""
        self.transfers += 1
        device = self._devices.get(address)
        if device is None:
            return None
        device.advance(self.now_us)
        return device if device.start(reading) else None

    def scan(self) -> "list[int]":
        # With SDA low, every address seems to acknowledge.
        return [address for address in range(0x08, 0x78) if self.stuck or self.select(address, False)]

    def writeto(self, address: int, data: "bytes | bytearray | memoryview", stop: bool = True) -> int:
        device = self._begin(address, False)
        if data:
            device.write(bytes(data))
        return len(data)

    def readfrom_into(self, address: int, buffer: "bytearray | memoryview", stop: bool = True) -> None:
        device = self._begin(address, True)
        for index in range(len(buffer)):
            buffer[index] = device.read()

    def readfrom(self, address: int, count: int, stop: bool = True) -> bytes:
        buffer = bytearray(count)
        self.readfrom_into(address, buffer)
        return bytes(buffer)

    def writeto_mem(self, address: int, register: int, data: "bytes | bytearray | memoryview") -> None:
        self.writeto(address, bytes([register]) + bytes(data))

    def readfrom_mem_into(self, address: int, register: int, buffer: "bytearray | memoryview") -> None:
        self.writeto(address, bytes([register]))
        self.readfrom_into(address, buffer)

    def readfrom_mem(self, address: int, register: int, count: int) -> bytes:
        self.writeto(address, bytes([register]))
        return self.readfrom(address, count)

    def _begin(self, address: int, reading: bool) -> Device:
        device = self.select(address, reading)
        if self.stuck or not self.connected or device is None:
            self.now_us += 100
            raise OSError(ETIMEDOUT if self.stuck else self._no_answer)
        return device
