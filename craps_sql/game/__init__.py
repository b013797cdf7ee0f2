"""Rules, money, dice, strategies and the engine. No SQL and no printing."""
