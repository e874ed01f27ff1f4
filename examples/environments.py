"""The environments, and a policy as a player. PettingZoo and Gymnasium need the `rl` extra."""

import gymnasium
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


def rearmost(observations, masks):
    """A policy: in each game, move the rearmost checker that can move."""
    return (masks * np.arange(1, 152)).argmax(axis=1)


# Gymnasium: 64 games at once against a bot. A game that ends is reset on the next step.
envs = gymnasium.make_vec("bg.rl:Gammon-v0", num_envs=64, opponent="random")
observations, info = envs.reset(seed=1)
results = []
for _ in range(300):
    observations, rewards, over, _, info = envs.step(rearmost(observations, info["action_mask"]))
    results.extend(rewards[over])
envs.close()
print(f"Gymnasium: {np.mean(results):+.2f} points a game over {len(results)} games")

# The same policy as a player, which goes wherever a bot does.
player = bg.rl.PolicyPlayer(rearmost, name="rearmost")
match = bg.play_match(player, "random", games=200, seed=1)
print(f"In a match: {match.points_per_game:+.2f} points a game")

# Batched: 100 games at once, played by the network. An afterstate has the opponent on roll.
net = bg.load_network("net")
games = bg.rl.BatchEnv(100, seed=1)
turns = games.reset()
results = []
for _ in range(100):
    turns, rewards, ended = games.step(turns.best(-net.equity(turns.afterstates)))
    results.extend(rewards[ended])
print(f"Batched: {len(results)} games ended, {np.mean(np.array(results) > 1):.0%} in a gammon")
