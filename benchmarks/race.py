"""Times sortie beside its peers, case by case."""

import statistics
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from answers import same_values
from shells import QueryFailed, Shell

SHORTEST_TURN_SECONDS = 0.05  # a quicker query is repeated, which hides the cost of the pipe
MOST_REPEATS = 100


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.1 else f"{seconds * 1000:#.3g}"


@dataclass
class Lap:
    """One case, with its times in seconds. A peer that cannot finish has None."""

    name: str
    ours: float
    theirs: Mapping[str, float | None]
    note: str = ""

    def finishers(self) -> dict[str, float]:
        """The fastest first."""
        times = [(peer, seconds) for peer, seconds in self.theirs.items() if seconds is not None]
        return dict(sorted(times, key=lambda entry: entry[1]))

    def ratio(self) -> float | None:
        return min(self.finishers().values()) / self.ours if self.finishers() else None

    def times(self) -> str:
        parts = [f"{name} {milliseconds(seconds)}" for name, seconds in {"ours": self.ours, **self.finishers()}.items()]
        parts += [f"{peer} fails" for peer, seconds in self.theirs.items() if seconds is None]
        return "; ".join(parts + [self.note] * bool(self.note))


@dataclass
class Race:
    """`name` is that of its chart in docs/figures."""

    name: str
    laps: list[Lap] = field(default_factory=list)
    note: str = ""

    def add(self, name: str, ours: float, theirs: Mapping[str, float | None], note: str = "") -> None:
        lap = Lap(name, ours, theirs, note)
        self.laps.append(lap)
        print(f"{name:40} {lap.ratio() or 0:6.2f}x  {lap.times()}", flush=True)

    def ratios(self) -> dict[str, float]:
        """Against each case's fastest peer. A case that none finishes does not count."""
        return {lap.name: ratio for lap in self.laps if (ratio := lap.ratio())}

    def mean(self) -> float:
        return statistics.geometric_mean(self.ratios().values())

    def worst(self) -> tuple[str, float]:
        return min(self.ratios().items(), key=lambda entry: entry[1])

    def require(self, goal: float) -> None:
        """Exits if any case is under the goal."""
        case, ratio = self.worst()
        if ratio < goal:
            sys.exit(f"{self.name}: {case} is {ratio:.2f}x, under the goal of {goal:g}x")

    def against(self, peers: Sequence[str], name: str) -> "Race":
        """The same times, as a race with only those of the peers."""
        laps = [
            Lap(lap.name, lap.ours, {peer: lap.theirs[peer] for peer in peers if peer in lap.theirs}, lap.note)
            for lap in self.laps
        ]
        return Race(name, [lap for lap in laps if lap.theirs], self.note)


def take_turns(
    shells: Sequence[Shell], query: str, rounds: int, seconds: float = 10
) -> tuple[float, dict[str, float | None]]:
    """The best time of the first shell, and of the others. Taking turns lets a noisy moment hurt them alike.

    Exits if an answer differs from the first shell's. One that has spent `seconds` on the query takes no more turns.
    """
    ours, *peers = (shell for shell in shells if shell.knows(query))
    texts = {shell: shell.prepare(query) for shell in (ours, *peers)}
    expected, first = ours.timed(texts[ours])
    best = {ours: first}
    for peer in peers:
        try:
            answer, best[peer] = peer.timed(texts[peer])
        except QueryFailed as failure:
            print(failure, file=sys.stderr)
            continue
        meant = peer.meaning_of(query)
        if not same_values(expected if meant == query else ours.run(meant), answer):
            sys.exit(f"{peer.name} and {ours.name} disagree on {query}")
    spent = dict(best)
    for _ in range(rounds):
        for shell in [shell for shell in spent if spent[shell] < seconds]:
            repeats = min(max(int(SHORTEST_TURN_SECONDS / best[shell]), 1), MOST_REPEATS)
            turn = shell.seconds(texts[shell], repeats)
            spent[shell] += turn * repeats
            best[shell] = min(best[shell], turn)
    return best[ours], {peer.name: best.get(peer) for peer in peers}


def race_queries(name: str, shells: Sequence[Shell], queries: Mapping[str, str], rounds: int) -> Race:
    race = Race(name)
    for query_name, query in queries.items():
        race.add(query_name, *take_turns(shells, query, rounds))
    return race
