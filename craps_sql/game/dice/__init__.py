"""Rolls of the dice, and the generators that deal them."""
