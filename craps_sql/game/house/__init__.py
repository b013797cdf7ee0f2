"""The bets and the house rules, and the lookup arrays that are made from them."""
