"""From examples to weights: a learner finds a gradient, and an optimiser takes the step."""
