"""Stands in for Godot's binary, so that the scenarios and the trace run in a browser unchanged.

    godot.py SITE --path PROJECT [ARGUMENT...]

It plays the export in the folder of SITE that is named as the last PROJECT is.
"""

import sys
from pathlib import Path

from game import HURRY, open_game

site, *arguments = sys.argv[1:]
while "--path" in arguments:
    at = arguments.index("--path")
    project = Path(arguments[at + 1]).name
    del arguments[at : at + 2]

with open_game(f"{site}{project}/", arguments, [HURRY]) as game:
    game.wait()
sys.exit(game.exit_code)
