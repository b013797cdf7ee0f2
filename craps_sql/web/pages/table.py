"""The table."""

from starlette.routing import Route

ROUTES: list[Route] = []
