"""The pictures. Matplotlib loads only when one is drawn."""
