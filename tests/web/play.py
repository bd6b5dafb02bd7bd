"""Plays the exported showcase through the browser's own keyboard, mouse and touch events.

    play.py URL SCREENSHOT_FOLDER

Chromium can make no gamepad, so the page is given a stand-in for the Gamepad API.
"""

import sys

from game import SIZE, open_game

# Real seconds, for an unoptimised engine on a busy machine.
PATIENCE = 180
# Keeps the loudest sample of all that is sent to the speakers.
LISTEN = """{
    const connect = AudioNode.prototype.connect;
    window.loudest = 0;
    AudioNode.prototype.connect = function (to, ...rest) {
        if (to === this.context.destination) {
            const tap = new AnalyserNode(this.context, {fftSize: 16384});
            const samples = new Float32Array(tap.fftSize);
            connect.call(this, tap);
            setInterval(() => {
                tap.getFloatTimeDomainData(samples);
                loudest = Math.max(loudest, ...samples);
            }, 200);
        }
        return connect.call(this, to, ...rest);
    };
}"""
PLUG_IN_GAMEPAD = """() => {
    const buttons = Array.from({length: 17}, () => ({pressed: false, value: 0}));
    window.pad = {id: 'Pad', index: 0, connected: true, mapping: 'standard', axes: [0, 0, 0, 0], buttons};
    navigator.getGamepads = () => [pad];
    dispatchEvent(Object.assign(new Event('gamepadconnected'), {gamepad: pad}));
}"""


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def check(title, holds):
    if not holds:
        sys.exit(f"ERROR: it is not so that {title}")
    print(f"ok {title}")


def until(game, holds):
    """Waits for a new report from the probe of which `holds` is true, and returns it or None."""
    game.reports.clear()
    game.wait(lambda: any(map(holds, game.reports)), PATIENCE)
    return next(filter(holds, game.reports), None)


def stands(report):
    return report["on_floor"] and report["speed"] < 0.1


def walks(report):
    return report["on_floor"] and report["speed"] > 2.0


def use_keyboard(game, start):
    keyboard = game.page.keyboard
    keyboard.down("KeyW")
    check("W walks to the far side", until(game, lambda now: dot(now["up"], start["up"]) < -0.9))
    back = until(game, lambda now: dot(now["up"], start["up"]) > 0.9)
    keyboard.up("KeyW")
    stayed_down = back and back["airborne_frames"] == start["airborne_frames"]
    check("W walks on round the planet, never in the air", stayed_down)
    check("the player stops", until(game, stands))
    keyboard.down("Space")
    check("Space jumps", until(game, lambda now: not now["on_floor"]))
    keyboard.up("Space")
    check("sounds play", game.page.evaluate("loudest") > 0.01)


def use_mouse(game):
    mouse, middle = game.page.mouse, (SIZE["width"] / 2, SIZE["height"] / 2)
    mouse.click(*middle)
    before = until(game, lambda now: now["captured"] and stands(now))
    check("a click captures the mouse", before)
    mouse.move(middle[0] + 200, middle[1], steps=4)
    check("the mouse looks", until(game, lambda now: dot(now["right"], before["right"]) < 0.98))
    # This is all that Escape does: the game is not told of the key.
    game.page.evaluate("document.exitPointerLock()")
    check("the browser can free the mouse", until(game, lambda now: not now["captured"]))
    mouse.click(*middle)
    check("a click takes it again", until(game, lambda now: now["captured"]))
    game.page.evaluate("document.exitPointerLock()")


def use_gamepad(game):
    game.page.evaluate(PLUG_IN_GAMEPAD)
    game.page.evaluate("pad.axes[1] = -1")
    check("the left stick walks", until(game, walks))
    game.page.evaluate("pad.axes[1] = 0; pad.buttons[0] = {pressed: true, value: 1}")
    check("A jumps", until(game, lambda now: not now["on_floor"]))
    game.page.evaluate("pad.buttons[0] = {pressed: false, value: 0}")
    check("the player lands", until(game, stands))


def use_touch(game):
    session = game.page.context.new_cdp_session(game.page)
    for kind, height in [("touchStart", 0.75), ("touchMove", 0.5)]:
        finger = {"x": 0.15 * SIZE["width"], "y": height * SIZE["height"]}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    check("a finger on the left walks", until(game, walks))
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    check("lifting it stops", until(game, stands))


url, screenshots = sys.argv[1:]
with open_game(url, ["--fixed-fps", "60"], [LISTEN]) as game:
    start = until(game, lambda now: now["drawn"])
    check("the game starts with the mouse free", start and stands(start) and not start["captured"])
    game.page.screenshot(path=f"{screenshots}/start.png")
    use_keyboard(game, start)
    use_mouse(game)
    use_gamepad(game)
    use_touch(game)
