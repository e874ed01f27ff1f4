"""Match files, saved positions and text diagrams.

A file is read in two steps:

    bytes --(its format's reader)--> Transcript --(replay.py)--> RecordedGame

A reader only notes down what the file says. `replay.py` plays that through the rules and finds the
faults, alike for every format. So a new format is one module here and one row of `READERS` in
`match_files.py`. "Adding a format" in docs/formats.md has an example.
"""
