"""The three environments. The first two need the `rl` extra."""

import numpy as np

import bg
import bg.rl

# PettingZoo: two agents, each choosing at random among its legal actions.
game = bg.rl.env()
game.reset(seed=1)
for agent in game.agent_iter():
    seen, reward, over, _, _ = game.last()
    if over:
        print(f"PettingZoo: {agent} scored {reward:+.0f}")
    game.step(None if over else game.action_space(agent).sample(seen["action_mask"]))

# Gymnasium: always move the rearmost checker, against a bot.
with bg.rl.GymEnv(opponent="easy") as game:
    game.reset(seed=1)
    over = False
    while not over:
        _, reward, over, _, _ = game.step(np.flatnonzero(game.action_masks())[-1])
    print(f"Gymnasium: the learner scored {reward:+.0f}")

# Batched: 100 games at once, played by the network. An afterstate has the opponent on roll.
net = bg.load_network("net")
games = bg.rl.BatchEnv(100, seed=1)
turns = games.reset()
results = []
for _ in range(100):
    turns, rewards, ended = games.step(turns.best(-net.equity(turns.afterstates)))
    results.extend(rewards[ended])
print(f"Batched: {len(results)} games ended, {np.mean(np.array(results) > 1):.0%} in a gammon")
