"""`gammon export`."""

from pathlib import Path
from typing import Annotated

import typer

from bg.cli.options import FeaturesOption, ModuleOption
from bg.cli.output import show
from bg.errors import InputError, needs_extra, quoted


def export(
    network: Annotated[
        str, typer.Argument(metavar="NETWORK", help="net, a model file or a run folder.")
    ],
    file: Annotated[Path, typer.Argument(metavar="FILE.onnx", help="The file to write.")],
    bearoff: Annotated[
        bool,
        typer.Option(
            "--bearoff/--no-bearoff",
            help="Include the tables, 21 MB. Without them, the last rolls are misjudged.",
        ),
    ] = True,
    module: ModuleOption = None,
    features: FeaturesOption = None,
) -> None:
    """Write a network as ONNX, for use outside Gammon."""
    from bg.nn.own_inputs import OWN
    from bg.outputs import ONNX, checked_output, writing
    from bg.players.names import load_model

    with needs_extra("onnx", "gammon export"):
        from bg.nn.onnx.export import to_onnx

    file = checked_output(file, ONNX)
    player = load_model(network, module, features)
    if player.plies:
        raise InputError(f"{quoted(network)}: ONNX holds no look-ahead, so leave out the @")
    data = to_onnx(player.model, bearoff).SerializeToString()
    with writing(file) as target:
        target.write(data)

    size = player.model.encoding.size
    name = player.model.encoding.name
    inputs = f"your {size} features and the boards" if name == OWN else f"the {size} {name} inputs"
    show(f"Wrote {file} ({len(data) / 1e6:.1f} MB), which takes {inputs}.")
