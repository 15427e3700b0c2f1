"""How far Biritz is ahead of a peer, from their errors against time."""

import math
from typing import NamedTuple

History = list[tuple[float, float]]  # Seconds and error.

# A peer's time ends when it comes within this factor of its least error, so a stall costs nothing.
NEARLY = 1.1


class Lead(NamedTuple):
    peer_error: float
    peer_seconds: float
    seconds: float  # For Biritz to reach the peer's error.
    error: float  # Of Biritz, within the peer's time.

    @property
    def sooner(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def closer(self) -> float:
        return self.peer_error / self.error


def seconds_to(goal: float, history: History) -> float:
    """Infinite if it is never reached."""
    return min((seconds for seconds, error in history if error <= goal), default=math.inf)


def least_error(history: History, limit: float = math.inf) -> float:
    errors = (error for seconds, error in history if seconds <= limit and math.isfinite(error))
    return min(errors, default=math.inf)


def lead_over(peer: History, ours: History) -> Lead:
    """Our history is of whole solves, and nothing is interpolated between them."""
    goal = least_error(peer)
    seconds = seconds_to(NEARLY * goal, peer)
    return Lead(goal, seconds, seconds_to(goal, ours), least_error(ours, seconds))
