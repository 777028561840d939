from valuelab.figures.dqn_runs.scene import BRICKS
from valuelab.figures.recorded_view import TRAINING, draw_baseline, draw_curves, draw_key
from valuelab.figures.task_view import SCENE, cart_on_track, catch_board
from valuelab.kit.drawing import moved, shown, slot, svg, words
from valuelab.kit.view import Axis, View
from valuelab_sims import slots
from valuelab_sims.envs import bricks

MIDDLE, GROUND, HEIGHT = SCENE / 2, 96, 190


def _slots() -> str:
    pitch = (SCENE - 8) / slots.MACHINES
    half, machine = pitch * slots.MACHINES / 2, f'y="0" width="{pitch - 2}" height="26" rx="2"'
    row = "".join(f'<rect class="box" x="{1 + pitch * i}" {machine}/>' for i in range(slots.MACHINES))
    lamp = f'<rect class="returns" x="1" y="-8" width="{half - 2}" height="4" rx="2"/>'
    lamp += words(half / 2, -15, "good half", "returns")
    pulled = f'<rect class="ink" x="1" {machine}/>' + shown(
        "wrong", f'<rect class="danger" x="1" {machine}/>'
    )
    paid = words(half, 48, f"this pull pays {slot('payout')}")
    pieces = row + moved("lamp", lamp, x=half) + moved("machine", pulled, x=pitch) + paid
    return f'<g transform="translate(4 {GROUND - 36})">{pieces}</g>'


def _bricks(side: float) -> str:
    wall = ""
    for index, flag in enumerate(BRICKS):
        row, column = divmod(index + bricks.FIRST_BRICK_ROW * bricks.SIZE, bricks.SIZE)
        wall += shown(flag, f'<rect class="data" x="{column}.06" y="{row}.1" width=".88" height=".8"/>')
    ball = moved("now_row", '<circle class="ink" cx=".5" cy=".5" r=".42"/>', y=1)
    paddle = f'<rect class="muted" y="{bricks.PADDLE_ROW}" width="2" height=".5"/>'
    pieces = wall + moved("now_paddle", paddle, x=1) + moved("now_column", ball, x=1)
    return (
        f'<g transform="translate({MIDDLE - side / 2} 2)"><rect class="box" width="{side}" height="{side}"/>'
        f'<g transform="scale({side / bricks.SIZE})">{pieces}</g></g>'
    )


def _scene() -> str:
    failed = shown("fallen", words(MIDDLE, GROUND + 32, "out of bounds", "danger"))
    tasks = {
        "cartpole": cart_on_track(GROUND) + failed,
        "slots": _slots(),
        "catch": catch_board("now", MIDDLE - 66, 2, 132),
        "bricks": _bricks(132),
    }
    return svg(
        SCENE,
        HEIGHT,
        "A recorded episode of the agent at this checkpoint",
        "".join(shown(name, drawing) for name, drawing in tasks.items())
        + words(MIDDLE, HEIGHT - 34, f"step {slot('time')} · score {slot('score', 'returns')}")
        + words(MIDDLE, HEIGHT - 15, f"seed {slot('seed', 'muted')}", "muted"),
    )


def build(view: View) -> None:
    returns = view.plot("How well it plays (recorded)", x=TRAINING, y=Axis("Return", 0, 1, extent="return"))
    draw_baseline(returns, "first_returns")
    draw_curves(returns, "return", "returns")
    draw_key(returns, "return", "returns", "muted")

    values = view.plot(
        "What the start is worth", x=TRAINING, y=Axis("Discounted return", 0, 1, extent="value")
    )
    draw_baseline(values, "first_claimed")
    values.band("earned", "truth", opacity=0.1)
    values.line("earned", "truth", width=1.5)
    draw_curves(values, "claimed", "estimate")
    draw_key(values, "value", "estimate", "truth", "muted")

    view.diagram(_scene(), heading="One episode", share=0.7, when="played")
    view.equation(
        r"{\tone{estimate} \max\nolimits_a Q(s_0, a)} = \slot{claimed}\qquad",
        r"{\tone{truth} \textstyle\sum_t \slot{gamma}^{\,t}\, r_t} = \slot{earned}",
    )
    view.readout("return", "Return", "returns")
    view.readout("mean_return", "Average over training", "returns")
    view.control("variant")
    view.control("checkpoint")
    view.control("playback")
