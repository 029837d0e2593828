import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import rig
from rig.devices.device import RegisterDevice
from rig.devices.lis3dh import LIS3DH
from rig.pico import Pico, PicoError, command, rp2040js

I2C = "from machine import I2C, Pin\nbus = I2C(0, sda=Pin(4), scl=Pin(5), timeout=2000)\n"
READ_ID = "try:\n print(bus.readfrom_mem(0x76, 0xD0, 2))\nexcept OSError as error:\n print(error.errno)"


def test_pins_follow_the_outside_or_else_their_pull(pico):
    pico.set_pin(14, 0)
    pico.set_pin(15, 1)
    pico.set_adc(27, 0x8000)
    script = """
from machine import ADC, Pin
Pin(25, Pin.OUT).on()
pulls = (12, Pin.PULL_UP), (13, Pin.PULL_DOWN), (14, Pin.PULL_UP), (15, Pin.PULL_DOWN)
print([Pin(n, Pin.IN, pull).value() for n, pull in pulls], ADC(27).read_u16() >> 4)
"""
    assert pico.mpremote("exec", script) == "[1, 0, 0, 1] 2048"
    assert (pico.output(25), pico.output(24)) == (1, 0)


def test_a_power_cut_tears_a_write_and_the_image_keeps_the_rest(tmp_path):
    with Pico(tmp_path / "flash.img") as pico:
        pico.mpremote("exec", "with open('a', 'w') as f: f.write('A' * 6000)")
        pico.cut_power(after=3)
        with pytest.raises(PicoError):
            pico.mpremote("exec", "with open('a', 'w') as f: f.write('B' * 6000)")
        assert (pico.stats()["power_cuts"], pico.stats()["boots"]) == (1, 2)
    with Pico(tmp_path / "flash.img") as pico:
        assert pico.mpremote("exec", "print(open('a').read() == 'A' * 6000)") == "True"


def test_the_watchdog_resets_the_board(pico):
    pico.mpremote("exec", "import machine; machine.WDT(timeout=8000)")
    pico.fast(True)
    pico.wait_until(lambda: pico.stats()["boots"] == 2)
    pico.fast(False)
    assert (
        pico.mpremote("exec", "import machine; print(machine.reset_cause() == machine.WDT_RESET)") == "True"
    )


def test_a_device_model_is_on_the_bus_until_it_is_detached_or_jammed(pico):
    device = RegisterDevice(0x76)
    pico.attach(device)
    write = "bus.writeto_mem(0x76, 0xD0, b'ok')\nprint(bus.scan())\n"
    assert pico.mpremote("exec", I2C + write + READ_ID).split() == ["[118]", "b'ok'"]
    assert device.registers[0xD0:0xD2] == b"ok"
    pico.hold_sda_low(True)
    assert pico.mpremote("exec", I2C + "print(Pin(4).value())\n" + READ_ID).split() == ["0", "110"]
    pico.hold_sda_low(False)
    pico.detach(device)
    assert pico.mpremote("exec", I2C + READ_ID) == "5"


def test_a_fifo_fills_in_step_with_emulated_time(pico):
    pico.attach(LIS3DH())
    pico.fast(True)
    script = """
import time
for register, value in (0x24, 0x40), (0x2E, 0x80), (0x20, 0x17):  # stream at 1 Hz
    bus.writeto_mem(0x18, register, bytes([value]))
time.sleep_ms(20_500)
print(bus.readfrom_mem(0x18, 0x2F, 1)[0] & 0x1F)
"""
    assert pico.mpremote("exec", I2C + script) == "20"


def test_a_stalled_host_leaves_the_board_no_room_to_write(pico):
    script = """
import machine, select, sys
poll = select.poll()
poll.register(sys.stdout, select.POLLOUT)
while poll.poll(5):
    print('x')
machine.Pin(25, machine.Pin.OUT).on()
"""
    pico.mpremote("exec", "--no-follow", script)
    pico.sleep(0.05)
    assert pico.output(25) == 0
    pico.stall_host(True)
    pico.wait_until(lambda: pico.output(25))
    pico.stall_host(False)
    assert pico.mpremote("exec", "print(6 * 7)") == "42"


def test_an_unaligned_access_is_counted(tmp_path):
    script = "@micropython.viper\ndef f(b) -> int:\n return ptr32(uint(ptr8(b)) + 1)[0]\nf(bytearray(8))"
    with Pico(tmp_path / "flash.img") as pico:
        pico.mpremote("exec", script)
        assert pico.stats()["unaligned"] == 1


def test_the_quick_interpreter_agrees_with_rp2040js_on_every_opcode():
    node = command()[0]
    script = Path(__file__).with_name("compare_cores.mjs")
    result = json.loads(subprocess.check_output([node, script, rp2040js()]))
    assert result["different"] == []
    assert result["taken"] > 150_000


def test_the_emulator_dies_with_its_parent(tmp_path):
    command()
    script = "import sys, rig.pico; p = rig.pico.Pico(sys.argv[1]); print(p.port, flush=True); input()"
    line = [sys.executable, "-c", script, tmp_path / "flash.img"]
    tools = Path(rig.__file__).parents[1]
    with subprocess.Popen(line, cwd=tools, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        port = int(parent.stdout.readline().rpartition(b":")[2])
        with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
            connection.sendall(b"\r")
            assert connection.recv(1)
            parent.kill()
            while connection.recv(4096):  # times out if the emulator lives on
                pass
