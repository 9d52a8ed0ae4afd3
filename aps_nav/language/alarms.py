"""What people call out to warn a robot. It must not take that for a way to go."""

import re

from aps_nav.language.lexicon import HEADINGS, KINDS, MOTIONS, THINGS, kind_of, singular

_OBSTACLES = ("step", "wall")
_WARNING = re.compile(
    rf"(?!({'|'.join(sorted(MOTIONS | HEADINGS))}) )\S+ ahead$|(be )?careful($| (of|with|on|near) )|danger$|"
    r"(watch out|beware|caution|(watch|mind) (the|that|those|your|for)|forget (it|that))\b|look out($| for )"
)


def may_be_a_warning(noun: str) -> bool:
    """Whether a noun by itself may point something out, as "door" does, even if a tag has that name."""
    kind = kind_of(noun.split())
    return kind in THINGS or KINDS.get(kind) in (KINDS["stairs"], KINDS["pool"]) or singular(noun) in _OBSTACLES


def is_warning(clause: list[str]) -> bool:
    """Whether a clause is like "look out", "mind the door" or "stairs ahead"."""
    return bool(_WARNING.match(" ".join(clause)))
