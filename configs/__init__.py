"""The training presets."""
