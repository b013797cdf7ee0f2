"""Finding a stored row by its id."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from numbers import Integral
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import Dialect, Select, bindparam, exists, func, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import instance_state

from craps_sql.errors import NotFound, quoted
from craps_sql.models import Base, ComparedStrategy, Comparison, Player, Simulation, Sweep
from craps_sql.store.dialects import dialect_of
from craps_sql.store.values import damage

IDS = range(-(2**63), 2**63)
_ITEMS = Simulation, Comparison, Sweep  # they share one series of ids
Model = TypeVar("Model", bound=Base)


@cache
def _by_id(model: Any) -> Select[Any]:
    """Built once, which makes it twice as quick as `Session.get`."""
    query = select(model).where(model.__mapper__.primary_key[0] == bindparam("id"))
    return query.execution_options(populate_existing=True)


def as_id(key: object, kind: str) -> int:
    """A plain `int`, since SQLite would take one of NumPy's for a blob."""
    if type(key) is int:
        return key
    if isinstance(key, bool) or not isinstance(key, Integral):
        raise NotFound(f"a {kind}'s id is a whole number, not {type(key).__name__} {quoted(key)}")
    return int(key)


def find(db: Session, model: type[Model], key: object) -> Model:
    """The row with this id, as it now stands."""
    number = as_id(key, kind := model.__name__.lower())
    row: Model | None = db.scalar(_by_id(model), {"id": number}) if number in IDS else None
    if row is None:
        if model in _ITEMS and (other := _kind_with_id(db, number)):
            raise NotFound(f"id {number} is a {other}, not a {kind}")
        raise NotFound(f"there is no {kind} with id {number}")
    return damage.checked(row)


def just_saved(db: Session, model: type[Model], key: int) -> Model:
    """As `find`, for a row that this call has written and so need not check."""
    return first_with(db, model, **{_columns(model)[0]: key}) or find(db, model, key)


def first_with(db: Session, model: type[Model], **wanted: int) -> Model | None:
    """Unchecked, and straight from the driver: an ORM query costs more than the rest of a bet."""
    connection = db.connection()
    cursor, mark = connection.connection.cursor(), dialect_of(connection).PLACEHOLDER
    cursor.execute(_row_query(model, mark, *wanted), [*wanted.values()])
    if (found := cursor.fetchone()) is None:
        return None
    if (identity := (model, found[:1], None)) in db.identity_map:
        return find(db, model, found[0])
    row: Model = model.__mapper__.class_manager.new_instance()
    values, types = vars(row), map(itemgetter(1), cursor.description)
    values.update(zip(_columns(model), found, strict=True))
    for name, convert in _conversions(model, connection.dialect, *types):
        values[name] = convert(values[name])
    state = instance_state(row)
    state.key, state.session_id = identity, db.hash_key
    db.identity_map.add(state)
    return row


@cache
def _columns(model: Any) -> list[str]:
    """The key comes first."""
    return [column.name for column in model.__table__.columns]


@cache
def _row_query(model: Any, mark: str, *names: str) -> str:
    where = " AND ".join(f"{name} = {mark}" for name in names)
    return f"SELECT {', '.join(_columns(model))} FROM {model.__tablename__} WHERE {where} LIMIT 1"


@lru_cache(maxsize=16)
def _conversions(
    model: Any, dialect: Dialect, *types: Any
) -> list[tuple[str, Callable[[Any], Any]]]:
    """What SQLAlchemy does to the driver's values, for the columns where it does anything."""
    return [
        (column.name, convert)
        for column, kind in zip(model.__table__.columns, types, strict=True)
        if (convert := column.type.dialect_impl(dialect).result_processor(dialect, kind))
    ]


def latest_id(db: Session, *models: type[Base]) -> int:
    ids = (db.scalar(select(func.max(model.__mapper__.primary_key[0]))) for model in models)
    if found := [int(each) for each in ids if each is not None]:
        return max(found)
    kind = models[0].__name__.lower()
    command = {"simulation": "run", "comparison": "compare"}.get(kind, kind)
    raise NotFound(f"the database holds no {kind}; `craps-sql {command}` makes one")


def find_simulation(db: Session, simulation_id: int | None) -> Simulation:
    """The simulation with this id, or else the latest."""
    return find(
        db, Simulation, latest_id(db, Simulation) if simulation_id is None else simulation_id
    )


@contextmanager
def reading(db: Session, simulation_id: int | None) -> Iterator[Simulation]:
    """A simulation, held still through many queries even if a run is adding to it."""
    simulation_id, connection = find_simulation(db, simulation_id).simulation_id, db.connection()
    with dialect_of(connection).snapshot(connection, simulation_id):
        yield find(db, Simulation, simulation_id)


def strategies_of(db: Session, comparison_id: int) -> list[ComparedStrategy]:
    mine = select(ComparedStrategy).filter_by(comparison_id=comparison_id)
    return all_rows(db, mine.order_by(ComparedStrategy.strategy_no))


def players_of(db: Session, simulation_id: int) -> list[Player]:
    """In the order of their seats."""
    query = select(Player).filter_by(simulation_id=simulation_id).order_by(Player.player_id)
    return all_rows(db, query)


def all_rows(db: Session, query: Select[Model]) -> list[Model]:
    """As they now stand."""
    rows = db.scalars(query.execution_options(populate_existing=True)).all()
    return [damage.checked(row) for row in rows]


def item_to_report(db: Session, item_id: int | None) -> tuple[int, str]:
    """Its id and kind. By default it is the latest simulation, if there is one."""
    if item_id is None:
        has_simulations = db.scalar(select(select(Simulation.simulation_id).exists()))
        item_id = latest_id(db, *_ITEMS[: 1 if has_simulations else None])
    item_id = as_id(item_id, "stored item")
    if kind := _kind_with_id(db, item_id):
        return item_id, kind
    raise NotFound(f"there is no simulation, comparison or sweep with id {item_id}")


def _kind_with_id(db: Session, item_id: int) -> str | None:
    for model in _ITEMS if item_id in IDS else ():
        if db.scalar(select(exists().where(model.__mapper__.primary_key[0] == item_id))):
            return model.__name__.lower()
    return None
