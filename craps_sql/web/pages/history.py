"""The history."""

from starlette.routing import Route

ROUTES: list[Route] = []
