"""Telling whether an unknown name is meant to limit the robot. Passing over such a one would leave it unlimited."""

import re

# The first row that fits a name's words gives the setting that was probably meant.
_KINDS = (
    ("keep_out", r"keep ?(out|away|off)\w*|no ?(go|entry)|off limits|do not|zones?|virtual walls?|stair\w*|cliff\w*"),
    ("keep_out", r"(forbid|prohibit|restrict|exclu|avoid|hazard|danger|ban+ed|block(ed|list)|blacklist|disallow)\w*"),
    ("boundary", r"bound(s|ar\w+)?|\w*fenc\w+|perimeters?|borders?|(area|region|polygon)s?|keep ?in|stay|confine\w*"),
    ("max_acceleration", r"(ac+el|decel|brak)\w*|acc|jerk"),
    ("max_turn_rate", r"angular|omega|(turn|rot|yaw|spin)\w* (rate|speed|vel\w*)|max\w* (turn|rot|yaw|spin|w\b)\w*"),
    ("max_speed", r"\w*speed\w*|(?<!cmd )(max)?vel(ocit\w+)?|slow\w*|max\w* (lin|forward|reverse|v[xy]?\b)\w*|v ?max"),
    ("explore_radius", r"explor\w* (\w+ )?(radius|range|dist\w*)|max\w* (travel|dist)\w*"),
    ("robot_radius", r"radius|diameter|footprint|clearance|margin|padding|(inflat|obstacle|collision)\w*"),
    ("robot_radius", r"(robot|base|body) (width|length|size)|(min\w*|wall) dist\w*"),
    ("sensor_timeout", r"(sensor|scan|laser|lidar|pose|odom\w*|cmd|vel|command) time ?out|watchdog|dead ?man"),
    ("", r"safe\w*|e?stop\w*|emergency|halt\w*|bumpers?|guard\w*|limits?"),
)


def safety_advice(name: str) -> str:
    """Why a name that no node reads is refused; or nothing, if it does not look like a safety setting."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    for meant, pattern in _KINDS:
        if re.search(rf"\b({pattern})\b", words):
            return "it looks like a safety setting, and would limit nothing" + (meant and f"; did you mean {meant}?")
    return ""
