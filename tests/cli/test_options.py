import pytest


@pytest.mark.parametrize(
    ("option", "command"),
    [
        ("--module", "train --ray --module a.py:A --module b.py:B"),
        ("--features", "hint start --features=a.py:f --features b.py:g"),
        ("--loss", "train --loss a.py:f --loss b.py:g"),
    ],
)
def test_a_second_part_of_one_kind_is_refused(gammon, option, command):
    done = gammon(*command.split())
    assert (done.status, len(done.err.splitlines())) == (2, 1)
    assert f"{option} is given more than once" in done.err
