"""A compiled strategy: instructions for `machine.py`, and the registers they work on.

Each rule is compiled once for every position of the puck, with all that is then known folded in.
Each distinct result is a piece, named by one bit. A piece that has had its turn sleeps until a slot
or a memory that it depends on changes, so most rolls run no strategy at all.
"""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Annotated

from craps_sql import limits
from craps_sql.game.kernel import Index
from craps_sql.game.state import WORD_BITS, Refusal

MEMORY = limits.STRATEGY_MEMORY  # the first registers; scratch space follows, then constants
SCRATCH = limits.EXPRESSION_LENGTH * 2
REGISTERS = 8192
INSTRUCTIONS = 32768
REASONS = len(Refusal)
KEEP_MODE = 255


class Op(IntEnum):
    END = 0
    BET = auto()
    BET_MOST = auto()
    SKIP = auto()  # the next `b` instructions
    SKIP_UNLESS = auto()
    SKIP_IF = auto()
    # Arithmetic, on registers `a` and `b`.
    COPY = auto()
    NOT = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    FLOOR_DIVIDE = auto()
    MODULO = auto()
    POWER = auto()
    MIN = auto()
    MAX = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    LESS = auto()
    AT_MOST = auto()
    # Readings of the slots `bits` in word `slot`.
    STAKE = auto()
    COUNT = auto()
    WON = auto()
    LOST = auto()
    NET = auto()
    # Readings that any roll may change.
    BANKROLL = auto()
    ON_TABLE = auto()
    PROFIT = auto()
    ROLL = auto()
    EVENT = auto()
    ROLLS = auto()
    ROUNDS = auto()
    SHOOTERS = auto()
    SHOOTER_ROLLS = auto()
    SHOOTER_POINTS = auto()
    HITS = auto()
    # The other actions.
    PRESS = auto()
    REGRESS = auto()
    TAKE_DOWN = auto()
    CALL = auto()
    SET = auto()
    LEAVE = auto()


@dataclass(frozen=True, slots=True)
class Instruction:
    op: Index
    to: Index = 0
    a: Index = 0
    b: Index = 0
    slot: Index = 0
    mode: Index = KEEP_MODE
    rule: Index = 0  # its place in the file, from 0
    fit: bool = False
    compared: bool = False  # a reading of money that is only compared with register `a`
    bits: int = 0  # a set of slots, or a stake worked out beforehand

    def reads(self) -> tuple[int, ...]:
        """The registers whose values matter to this instruction."""
        if Op.COPY <= self.op <= Op.AT_MOST:
            return self.a, self.b
        reads_a = (Op.SKIP_IF, Op.SKIP_UNLESS, Op.HITS, Op.BET, Op.PRESS, Op.REGRESS, Op.SET)
        return (self.a,) if self.op in reads_a else ()


@dataclass(slots=True)
class Plan:
    # The pieces that apply at each point, and where they start: at point * WORD_BITS + piece.
    live: Annotated[list[int], 13] = field(default_factory=lambda: [0] * 13)
    steady: int = 0  # pieces that a second run straight after the first could not change
    shifting: int = 0  # bits shared by pieces for different points, which wake when the puck moves
    last_point: Index = 0
    fault_rule: Index = 0
    rules: Index = 0
    memories: Index = 0
    first_memory: Annotated[list[float], MEMORY] = field(default_factory=list)
    memory_wakes: Annotated[list[int], MEMORY] = field(default_factory=lambda: [0] * MEMORY)
    starts: Annotated[list[Index], 13 * WORD_BITS] = field(
        default_factory=lambda: [0] * 13 * WORD_BITS
    )
    fired: Annotated[list[Index], limits.STRATEGY_RULES] = field(default_factory=list)
    # At rule * REASONS + reason.
    refused: Annotated[list[int], limits.STRATEGY_RULES * REASONS] = field(default_factory=list)
    registers: Annotated[list[float], REGISTERS] = field(default_factory=list)
    code: Annotated[list[Instruction], INSTRUCTIONS] = field(default_factory=list)
