"""Writes the source of the modules that the speed benchmark uses."""

from __future__ import annotations

import random
from string import Template

# Each kind leans on another part of the engine. $a < $b are numbers and $word is a word, drawn anew for each
# function, so that a cached answer from the solver does not make a large module look cheap.
KINDS = [
    """
def fee_$n(weight: int, express: bool) -> int:
    if weight < 0:
        raise ValueError("negative weight")
    if weight > $b and express:
        return weight * $a
    return $a if weight > $a else 0
""",
    """
def label_$n(text):
    text = text.strip()
    if text.startswith("$word:"):
        return text.partition(":")[2].upper()
    if not text:
        return "$word"
    return text[:$a]
""",
    """
def total_$n(values: list[int]) -> int:
    total = 0
    for value in values:
        if value > $b:
            break
        if value % $a == 0:
            total += value
    return total
""",
    """
def setting_$n(options: dict[str, int]) -> int:
    if "$word" not in options:
        return $a
    if options["$word"] > $b:
        raise ValueError("too large")
    return options["$word"] + 1
""",
    """
def scale_$n(x: float, limit: float = $b.5) -> float:
    if x > limit:
        return limit
    if x < -$a:
        return 0.0
    return x / $a
""",
    """
def port_$n(text: str):
    try:
        number = int(text)
    except ValueError:
        return None
    if $a <= number <= $b:
        return number
    return -1
""",
    """
def cell_$n(x, y):
    if x + y == $b:
        return "$word"
    if x - y > $a:
        return "below"
    return "above"
""",
    """
def mask_$n(flags: int, name=None):
    if name is None:
        name = "$word"
    if flags & $a:
        return name + "!"
    return name
""",
    """
def pick_$n(words: list[str], index: int) -> str:
    if not 0 <= index < len(words):
        return ""
    if words[index] == "$word":
        return "found"
    return words[index].title()
""",
    """
def digits_$n(number: int) -> int:
    count = 0
    while number > $b:
        number //= $a
        count += 1
    return count
""",
]
WORDS = ["north", "amber", "delta", "maple", "quartz", "river", "tango", "violet"]


def three_paths() -> str:
    return """\
def shipping(weight: int, express: bool) -> int:
    if weight <= 0:
        raise ValueError("weight must be positive")
    if express:
        return 10 + 2 * weight
    return 5 + weight
"""


def twenty_paths() -> str:
    """Five bands of weight, times four kinds of zone."""
    lines = ["def tariff(weight: int, zone: str) -> int:"]
    for band, top in enumerate((2, 10, 50, 400)):
        lines += [f"    {'elif' if band else 'if'} weight <= {top}:", f"        price = {3 + 4 * band}"]
    lines += ["    else:", "        price = weight // 10"]
    for factor, zone in enumerate(("national", "europe", "overseas"), 2):
        lines += [f'    if zone == "{zone}":', f"        return price * {factor}"]
    return "\n".join([*lines, "    return price", ""])


def independent_branches(count: int) -> str:
    """A function with 2**count paths. Each condition holds for one value, which chance would not find."""
    lines = [f"def checklist({', '.join(f'x{i}: int' for i in range(count))}) -> int:", "    total = 0"]
    for i in range(count):
        lines += [f"    if 3 * x{i} + 1 == {3 * (1000 + 37 * i) + 1}:", f"        total += {i + 1}"]
    return "\n".join([*lines, "    return total", ""])


def varied_functions(count: int) -> str:
    """The kinds take turns, so that modules of different sizes have the same mix."""
    rng = random.Random(0)
    return "\n".join(
        Template(KINDS[n % len(KINDS)]).substitute(
            n=n, a=rng.randint(2, 30), b=rng.randint(40, 900), word=f"{rng.choice(WORDS)}{rng.randint(0, 99)}"
        )
        for n in range(count)
    ).lstrip()
