"""Run by the tests as a process of its own: saves ever higher versions of the first series, printing each when done."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.settings import RunSettings, Settings
from engine.storage.workspace import ChangedElsewhere, Workspace

workspace, saves = Workspace(Path(sys.argv[1])), int(sys.argv[2])
print("ready", flush=True)
sys.stdin.readline()
while saves:
    with suppress(ChangedElsewhere):
        watched = workspace.load(workspace.listing()[0].id)
        version, series = watched.revision + 1, watched.request.series
        series = replace(series, close=np.full(len(series), float(version)))
        workspace.save(
            watched, replace(watched.request, series=series, settings=Settings(run=RunSettings(seed=version)))
        )
        print(version, flush=True)
        saves -= 1
