"""The dice."""

from starlette.routing import Route

ROUTES: list[Route] = []
