"""One player alone, many times over: by sampling, or by following every state."""
