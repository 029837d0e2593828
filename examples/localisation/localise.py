"""Find the robot by filtering, smoothing and Viterbi. Draw the results, and save the model for a board."""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pictures import draw_belief, draw_errors
from world import MAP, SENSORS, World

ERRORS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
STEPS = 40


def mean_distances(world: World, error: float, walks: int) -> dict[str, NDArray[np.float64]]:
    """For each method, how far from the robot its answer is at each step, on average."""
    model = world.model(error)
    found = []
    for seed in range(walks):
        symbols, cells = model.sample(STEPS, seed)
        answers = model.filter(symbols).argmax(1), model.smooth(symbols).argmax(1), model.viterbi(symbols)[1]
        found.append(world.distance(answers, cells))
    return dict(zip(["filtering", "smoothing", "Viterbi"], np.mean(found, axis=0), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--map", type=Path, default=MAP, help="a text file with a dot for each free cell")
    parser.add_argument("--error", type=float, default=0.1, help="how often each sensor is wrong")
    parser.add_argument("--walks", type=int, default=400, help="how many walks to average")
    parser.add_argument("--seed", type=int, default=0, help="of the walk that is drawn")
    parser.add_argument("--output", type=Path, default=Path("localisation"), help="a folder for the results")
    options = parser.parse_args()
    if not 0 <= options.error <= 1 or options.walks < 1 or options.seed < 0:
        parser.error("--error must be from 0 to 1, --walks at least 1, and --seed at least 0")
    try:
        world = World(options.map.read_text())
        model = world.model(options.error)
        options.output.mkdir(parents=True, exist_ok=True)
        model.save(
            options.output / "robot.dwelt", sensors=SENSORS, states=world.names, method="filter", lag=5
        )
    except (OSError, ValueError) as problem:
        parser.error(str(problem))

    draw_belief(world, model, *model.sample(STEPS, options.seed), options.output / "belief.png")
    distances = {error: mean_distances(world, error, options.walks) for error in ERRORS}
    draw_errors(distances, options.output / "error.png")
    print(f"Mean distance from the robot, in cells, over {options.walks} walks of {STEPS} steps:")
    print("error" + "".join(f"{method:>11}" for method in distances[0]))
    for error, methods in distances.items():
        print(f"{error:5.2f}" + "".join(f"{each.mean():11.2f}" for each in methods.values()))
    print(f"Wrote belief.png, error.png and robot.dwelt in {options.output}.")


if __name__ == "__main__":
    main()
