"""One round through the services: three players bet, Mary shoots, and the bets are paid.

Run it with: .venv/bin/python scripts/single_round.py
"""

from craps_sql import add_player, connect, create_simulation, place_bet, resolve_game, roll_dice

BETS = {
    "Mary": ("pass line", 10),
    "Don": ("don't pass line", 10),
    "Charlie": ("don't pass line", 20),
}

with connect() as db:
    simulation = create_simulation(db, dice=[(4, 4), (3, 3), (6, 2)])  # or seed=..., or neither
    players = [add_player(db, simulation.simulation_id, name, 100) for name in BETS]
    for player in players:
        place_bet(db, player.player_id, *BETS[player.player_name])

    shooter = players[0].player_id
    roll_dice(db, shooter)
    game = resolve_game(db, shooter)

    print("Rolls:", ", ".join(str(roll.total) for roll in game.rolls))
    print(f"The pass line {game.outcome}s.")
    for player in players:
        print(f"{player.player_name}: ${player.bankroll}")
