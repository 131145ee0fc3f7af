"""Prints random patterns and texts with what Python's re makes of them, in the form of matches.json.

    python3.12 generate.py SEED COUNT >random.json
"""

import json
import random
import re
import sys
import warnings

ATOMS = [
    r"a", r"a", r"b", r"b", r"ab", r"x", r"A", r"k", r"s", r"i", r"é", r"É", r"1", r"_", r"\n", r"\x20", r".", r".",
    r"\s", r"\S", r"\w", r"\W", r"\d", r"\D", r"[ab]", r"[^a]", r"[^\n]", r"[a-k]", r"[^\sb]", r"[\d_é]", r"[^é]",
    r"[A-Z]", r"[à-ü]", r"(.|\n)", r"(?:a|é)", r"(\w)", r"\1", r"\2",
]
ANCHORS = [r"^", r"$", r"\A", r"\Z", r"\b", r"\B"]
REPEATS = ["*", "*", "+", "+", "?", "{2}", "{0}", "{1,2}", "{2,}", "{,3}"]
OPENERS = ["(", "(", "(", "(?:", "(?:", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?s:", "(?m:", "(?-i:"]
LETTERS = list("aaaabbbx  \n\n\nABkK1_éÉ") + ["ab", "\u212a", "\u017f", "\u0131", "\u0130", "\u0663", "\u00a0", "\x1c", "\r", "😀"]


def term(depth: int) -> str:
    roll = random.random()
    if roll < 0.13:
        return random.choice(ANCHORS)
    if roll < 0.15 and depth:
        text = f"(?(1){sequence(depth - 1)}|{sequence(depth - 1)})"
    elif roll < 0.42 and depth:
        text = random.choice(OPENERS) + branches(depth - 1) + ")"
    else:
        text = random.choice(ATOMS)
    if random.random() < 0.4:
        text += random.choice(REPEATS) + random.choice(["", "", "", "", "?", "?", "+"])
    return text


def sequence(depth: int) -> str:
    return "".join(term(depth) for _ in range(random.choice([0, 1, 1, 1, 2, 2, 2, 3, 4])))


def branches(depth: int) -> str:
    return "|".join(sequence(depth) for _ in range(random.choice([1, 1, 1, 2, 3])))


def case() -> dict[str, object]:
    pattern = random.choice(["", "", "", "(?m)", "(?m)", "(?i)", "(?s)", "(?a)", "(?ai)"]) + branches(2)
    text = "".join(random.choices(LETTERS, k=random.randrange(14)))
    try:
        compiled = re.compile(pattern)
    except re.error:
        return {"pattern": pattern, "invalid": True}
    spans = [[len(text[:at].encode()) if at >= 0 else -1 for span in m.regs for at in span] for m in compiled.finditer(text)]
    return {"pattern": pattern, "text": text, "spans": spans, "atStart": bool(compiled.match(text)), "whole": bool(compiled.fullmatch(text))}


def main() -> None:
    warnings.simplefilter("ignore")
    random.seed(sys.argv[1])
    lines: list[str] = []
    while len(lines) < int(sys.argv[2]):
        try:
            lines.append(json.dumps(case(), ensure_ascii=False, separators=(",", ":")))
        except SystemError:  # Python loses track of a group in some possessive repeats, and says so.
            pass
    print("[\n" + ",\n".join(lines) + "\n]")


main()
