"""Flash the robot's model to the emulated Pico, drive its four pins, and show what `dwelt monitor` hears."""

import argparse
import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import IO, Any

from world import MAP, SENSORS, World, readings

import dwelt
from dwelt.markov.arrays import Ints
from rig.pico import Pico

CONFIG = Path(__file__).with_name("dwelt.toml")
DWELT = [sys.executable, "-m", "dwelt"]
STEP_MS = 500
Message = dict[str, Any]


def walk(pico: Pico, heard: "Queue[Message]", symbols: list[int]) -> Iterator[Message]:
    """Set the pins once in each of the board's steps, and yield the answer that stands at its end."""
    pins = [tomllib.loads(CONFIG.read_text())["sensors"][name]["pin"] for name in SENSORS]
    answer: Message = {}
    while answer.get("type") != "status":
        answer = heard.get(timeout=60)
    # An answer marks the end of a step. Walls all round, which no cell has, make one come.
    for pin in pins:
        pico.set_pin(pin, 1)
    while answer["type"] != "activity":
        answer = heard.get(timeout=60)
    pico.sleep(STEP_MS / 4000)
    began = pico.stats()["time_ms"]
    for step, levels in enumerate(readings(symbols), 1):
        for pin, level in zip(pins, levels.tolist(), strict=True):
            pico.set_pin(pin, level)
        pico.sleep((began + step * STEP_MS - pico.stats()["time_ms"]) / 1000)
        while not heard.empty():
            message = heard.get()
            answer = message if message["type"] == "activity" else answer
        yield answer


def _listen(lines: IO[str], heard: "Queue[Message]") -> None:
    for line in lines:
        heard.put(json.loads(line))


def _show(world: World, model: dwelt.HMM, symbols: Ints, cells: Ints, answers: Iterator[Message]) -> None:
    print("walls  robot   board         library")
    for symbol, cell, belief, said in zip(symbols, cells, model.filter(symbols), answers, strict=True):
        board = f"{said['activity']:<7}{said['confidence']:4.0%}"
        library = f"{world.names[belief.argmax()]:<7}{belief.max():4.0%}"
        print(f"{symbol:04b}   {world.names[cell]:<8}{board}   {library}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--error", type=float, default=0.05, help="how often each sensor is wrong")
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 0 <= options.error <= 1 or min(options.steps, options.seed) < 0:
        parser.error("--error must be from 0 to 1, and --steps and --seed at least 0")
    world = World(MAP.read_text())
    model = world.model(options.error)
    symbols, cells = model.sample(options.steps, options.seed)
    with tempfile.TemporaryDirectory() as folder, Pico(Path(folder) / "flash.img") as pico:
        saved = f"{folder}/robot.dwelt"
        model.save(saved, sensors=SENSORS, states=world.names, method="filter", step=f"{STEP_MS}ms", lag=5)
        board = ["--port", pico.port, "--config", str(CONFIG)]
        subprocess.run([*DWELT, "flash", saved, *board], check=True)
        with subprocess.Popen(
            [*DWELT, "monitor", "--json", *board], stdout=subprocess.PIPE, text=True
        ) as monitor:
            heard: Queue[Message] = Queue()
            listener = Thread(target=_listen, args=(monitor.stdout, heard))
            listener.start()
            try:
                _show(world, model, symbols, cells, walk(pico, heard, symbols.tolist()))
            finally:
                monitor.terminate()
                listener.join()


if __name__ == "__main__":
    main()
