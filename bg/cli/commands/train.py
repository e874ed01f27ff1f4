"""`gammon train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bg.cli.options import FeaturesOption, ModuleOption, RayOption, WorkersOption
from bg.cli.output import show
from bg.errors import InputError, plural
from bg.files import shell_word

if TYPE_CHECKING:
    from bg.arena.results import MatchResult
    from bg.train import Run

GamesOption = Annotated[
    int | None, typer.Option(metavar="N", help="Scale the stages to this many games in all.")
]
MinutesOption = Annotated[
    float | None, typer.Option(metavar="M", help="Scale the stages to this much time in all.")
]
CpuMinutesOption = Annotated[
    float | None, typer.Option(metavar="M", help="The same in CPU time, on any workers.")
]
OptimiserOption = Annotated[
    str | None, typer.Option(metavar="FILE.py:Class", help="Your torch optimiser.")
]
TargetsOption = Annotated[
    str | None, typer.Option(metavar="FILE.py:function", help="Your targets.")
]
LossOption = Annotated[str | None, typer.Option(metavar="FILE.py:function", help="Your loss.")]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as lambda=0.8."),
]
DeviceOption = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where the learner runs.")]


def train(
    config: Annotated[
        str | None,
        typer.Argument(
            metavar="[PRESET|FILE]",
            help="quick (the default), medium, strong, sampled, classic, or a TOML file.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. Default: a new one in runs/."),
    ] = None,
    games: GamesOption = None,
    minutes: MinutesOption = None,
    cpu_minutes: CpuMinutesOption = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The same seed gives the same weights.")
    ] = None,
    workers: WorkersOption = None,
    init: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Start from these weights, not random ones.")
    ] = None,
    settings: SettingsOption = None,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Continue a run. A greater length extends it."),
    ] = None,
    device: DeviceOption = "auto",
    ray: RayOption = None,
    module: ModuleOption = None,
    features: FeaturesOption = None,
    optimiser: OptimiserOption = None,
    targets: TargetsOption = None,
    loss: LossOption = None,
) -> None:
    """Train a network by self-play."""
    from bg.train import Run, api
    from bg.train.run.config_file import parse_settings

    code = {"module": module, "features": features}
    how: dict[str, Any] = {"workers": workers, "device": device, "ray": ray, **code}
    how |= {"optimiser": optimiser, "targets": targets, "loss": loss}
    how |= {"games": games, "minutes": minutes, "cpu_minutes": cpu_minutes}
    if resume is None:
        run = api.train(
            "quick" if config is None else config,
            out,
            seed=seed,
            init=init,
            settings=parse_settings(settings or []),
            **how,
        )
    else:
        _refuse_with_resume("a preset", config)
        _refuse_with_resume("--out", out)
        _refuse_with_resume("--seed", seed)
        _refuse_with_resume("--init", init)
        _refuse_with_resume("--set", settings or None)
        rows = Run(resume).metrics()
        run = api.resume(resume, **how)
        if run.metrics() == rows:  # it was finished already
            return

    _print_last_row(run)
    try:
        _print_standing(run, workers, code)
    finally:
        _print_next_steps(run, code)


def _refuse_with_resume(name: str, value: object) -> None:
    if value is not None:
        raise InputError(f"--resume keeps the run's own config, so it cannot take {name}")


def _print_last_row(run: "Run") -> None:
    from bg.train.run.monitor import pr_text

    if rows := run.metrics():
        last = rows[-1]
        show(
            f"Trained on {plural(last['games'], 'game')} in {last['seconds']:,.0f} s"
            f" ({last['cpu_seconds']:,.0f} CPU-seconds)."
        )
        if "pr" in last:
            show(f"{pr_text(last)} on the model-labelled benchmark. Lower is better.")
        show()


def _print_standing(run: "Run", workers: int | None, code: dict[str, str | None]) -> None:
    from bg.players.names import load_model
    from bg.train.run.matches import closing_matches

    config = run.config
    if not config.monitor.final_games:
        return
    show("Points a game, with 95% intervals:")
    for result in closing_matches(load_model(run.model_path, **code), config, workers):
        show(_standing(result))
    show()


def _standing(result: "MatchResult") -> str:
    assert result.ci95, "games with no cube always have an interval"
    low, high = result.ci95
    name = result.players[1].name
    title = {"net": "the shipped network", "gnubg@0": "GNU Backgammon"}.get(name, name)
    if low > 0:
        verdict = "stronger than"
    elif high < 0:
        verdict = "weaker than"
    else:
        verdict = "too close to tell from"
    luck = ", luck taken out" if result.adjusted else ""
    return (
        f"{result.points_per_game:+.3f} [{low:+.3f}, {high:+.3f}]"
        f"  {verdict} {title} ({plural(result.games, 'game')}{luck})"
    )


def _print_next_steps(run: "Run", code: dict[str, str | None]) -> None:
    config = run.config
    # A folder called `net` or `easy` must not be taken for the player of that name.
    folder = shell_word(run.folder.absolute() if len(run.folder.parts) < 2 else run.folder)
    options = "" if config.rules == "standard" else f" --rules {config.rules}"
    options += "".join(f" --{part} {shell_word(Path(name))}" for part, name in code.items() if name)
    show(f"Model:    {run.model_path}")
    show(f"Match it: gammon match {folder} {config.monitor.final_opponent}{options}")
    show(f"Play it:  gammon play {folder}{options}")
