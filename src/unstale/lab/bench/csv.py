"""A run's stored cells as rows, for people who analyse further. A partial run's rows carry no cost."""

import csv
import io

from unstale.lab.bench.report import Complete, InProgress

_COLUMNS = ("task", "class", "shape", "group", "arm", "draw", "rounds", "first", "last", "exclusion")
_OF_A_COMPLETE_RUN = ("charged", "characters", "words", "tokens", "retry_characters")


def cell_rows(run: InProgress | Complete) -> list[dict[str, object]]:
    tasks, groups, rows = {found.id: found for found in run.gate.admitted}, run.gate.groups(), []
    for cell in run.cells:
        key, rounds, task = cell.key, cell.rounds, tasks[cell.key.task]
        about = (key.task, task.kind, task.shape, groups.get(key.task), key.arm, key.draw)
        row: dict[str, object] = dict(
            zip(
                _COLUMNS,
                (*about, len(rounds), rounds[0].outcome, rounds[-1].outcome, cell.exclusion),
                strict=True,
            )
        )
        if isinstance(run, Complete):
            tokens = [one.tokens for one in rounds if one.tokens is not None]
            sizes = (sum(one.characters for one in rounds), sum(one.words for one in rounds))
            costs = (*sizes, sum(tokens) if len(tokens) == len(rounds) else None, cell.retry_characters)
            row |= zip(_OF_A_COMPLETE_RUN, (key.task in run.start.charged, *costs), strict=True)
        rows.append(row)
    return rows


def cells_csv(run: InProgress | Complete) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, _COLUMNS + _OF_A_COMPLETE_RUN * isinstance(run, Complete), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(cell_rows(run))
    return text.getvalue()
