"""Plays the exported showcase's tour, and takes a screenshot of each place.

    tour.py URL SCREENSHOT_FOLDER
"""

import sys

from game import HURRY, open_game

url, screenshots = sys.argv[1:]
with open_game(url, ["--fixed-fps", "60", "--", "--tour"], [HURRY]) as game:
    while game.wait(lambda: game.reports):
        report = game.reports.pop(0)
        if report["drawn"]:
            game.page.screenshot(path=f"{screenshots}/{report['place']}.png")
sys.exit(game.exit_code)
