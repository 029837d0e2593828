"""Train, run and score accelerometer models. `commands` is the way in. See docs/motion.md."""
