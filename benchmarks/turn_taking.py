"""Fit and validate the `natural` strategy's weights.

    python -m benchmarks.turn_taking PLAYS.jsonl [--write]

PLAYS.jsonl holds one scene a line: {source, cast: [{id, name}], lines: [{speaker, text}]}, where
`source` starts with the author and an underscore. Each author is scored, through
`rank_speakers`, by weights fitted on the others. --write stores the fit on all of them.
"""

import argparse
import json
import math
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from nbot.group import GroupConfig, GroupConversation, SpeakerScheduler, turn_taking
from nbot.language.names import roster_from
from nbot.world.situation import Line

RIDGE = 2.0
Scene = dict[str, Any]
Decision = tuple[list[turn_taking.Features], int]


def decisions(scene: Scene) -> list[Decision]:
    profiles = {member["id"]: member for member in scene["cast"]}
    roster = roster_from(profiles, profiles)
    lines = [Line(line["speaker"], line["text"]) for line in scene["lines"]]
    found = []
    for place in range(1, len(lines)):
        listeners = [who for who in profiles if who != lines[place - 1].speaker]
        features = turn_taking.features(lines[:place], listeners, roster)
        found.append((list(features.values()), listeners.index(lines[place].speaker)))
    return found


def fit(data: list[Decision]) -> dict[str, float]:
    """Newton's method on the ridge-penalised log-likelihood."""
    names = sorted({name for rows, _ in data for row in rows for name in row})
    table = np.zeros((len(data), max(len(rows) for rows, _ in data), len(names)))
    padding = np.full(table.shape[:2], -np.inf)
    for index, (rows, _) in enumerate(data):
        table[index, : len(rows)] = [[row.get(name, 0) for name in names] for row in rows]
        padding[index, : len(rows)] = 0
    chosen = table[np.arange(len(data)), [truth for _, truth in data]]
    weights = np.zeros(len(names))
    for _ in range(12):
        odds = np.exp(table @ weights + padding)
        odds /= odds.sum(axis=1, keepdims=True)
        mean = np.einsum("dc,dcf->df", odds, table)
        gradient = (chosen - mean).sum(axis=0) - RIDGE * weights
        curvature = np.einsum("dc,dcf,dcg->fg", odds, table, table) - mean.T @ mean
        weights += np.linalg.solve(curvature + RIDGE * np.eye(len(names)), gradient)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def score(scene: Scene) -> list[tuple[bool, float, bool, float]]:
    """For each line: whether we were right, our loss, the baseline's result, and our seconds."""
    profiles = {member["id"]: member for member in scene["cast"]}
    group = GroupConversation(config=GroupConfig(speaker_strategy="natural"))
    said = [
        {"role": "assistant", "sender": line["speaker"], "content": line["text"]}
        for line in scene["lines"]
    ]
    results = []
    for place in range(1, len(said)):
        last, truth = said[place - 1], said[place]["sender"]
        context = {"character_profiles": profiles, "recent_messages": said[:place]}
        started = time.perf_counter()
        ranked = SpeakerScheduler().rank_speakers(
            group, last["content"], list(profiles), last["sender"], context
        )
        seconds = time.perf_counter() - started
        loss = -math.log(next(each.probability for each in ranked if each.speaker_id == truth))
        other = next(who for who in profiles if who != last["sender"])
        baseline = said[place - 2]["sender"] if place > 1 else other
        results.append((ranked[0].speaker_id == truth, loss, baseline == truth, seconds))
    return results


def report(label: str, results: list[tuple[bool, float, bool, float]]) -> None:
    right, loss, baseline, seconds = np.mean(results, axis=0)
    print(
        f"{label:28} {len(results):6} lines  top-1 {right:.2%}  log-loss {loss:.3f}  "
        f"one before last {baseline:.2%}  {seconds * 1000:.2f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plays", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    by_author: dict[str, list[Scene]] = {}
    with arguments.plays.open(encoding="utf-8") as rows:
        for scene in map(json.loads, rows):
            by_author.setdefault(scene["source"].split("_")[0], []).append(scene)
    data = {
        author: [each for scene in scenes for each in decisions(scene)]
        for author, scenes in by_author.items()
    }
    everything = []
    for author, scenes in by_author.items():
        weights = fit([each for other, own in data.items() if other != author for each in own])
        with patch.object(turn_taking, "fitted_weights", lambda weights=weights: weights):
            results = [result for scene in scenes for result in score(scene)]
        report(author, results)
        everything += results
    report("all, each author left out", everything)
    if arguments.write:
        weights = fit([each for own in data.values() for each in own])
        turn_taking.WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
