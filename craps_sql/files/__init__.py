"""Rules, strategies, scenarios and dice as people write them: text in, values out."""
