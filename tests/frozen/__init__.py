"""What `net` means inside the tests, so that shipping a better network breaks none of them.

`net.safetensors` is a run of the preset `quick`, and `cube.safetensors` a cube model. Never replace
them: the tutor's tests and the outputs in the manual hold their answers. A program that a test
starts has the shipped network, unless it is given `FROZEN_NET`.
"""
