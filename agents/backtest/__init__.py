"""Replays a recording through the real watcher, rules, solver and paper broker, on a simulated clock."""
