"""Speaks speed25519's protocol, version 1, for subject.py. It should need no changes."""

from __future__ import annotations

import platform
import sys
from dataclasses import dataclass
from time import perf_counter_ns

from subject import OPERATIONS, REFUSALS, VERSION, Call


@dataclass
class Item:
    call: Call | None
    result: bytes | None = None
    accepted: bool = False


def exchange(*parts: bytes) -> Call:
    base, shared = OPERATIONS["x25519-base"](*parts), OPERATIONS["x25519-shared"](*parts)

    def both() -> bytes:
        public = base()
        return (shared() or b"") + (public or b"")

    return both


def prepare(name: str, word: str) -> Item:
    data = bytes.fromhex(word)
    try:
        return Item(OPERATIONS[name](data[:32], data[32:64], data[64:128], data[128:]))
    except REFUSALS:
        return Item(None)


def run(items: list[Item]) -> int:
    """Returns the nanoseconds that the calls took."""
    start = perf_counter_ns()
    for item in items:
        try:
            if item.call:
                item.result, item.accepted = item.call(), True
        except REFUSALS:
            item.accepted = False
    return perf_counter_ns() - start


def show(item: Item) -> str:
    return "+" + (item.result or b"").hex() if item.accepted else "-"


def main() -> None:
    if {"x25519-base", "x25519-shared"} <= OPERATIONS.keys():
        OPERATIONS["x25519-exchange"] = exchange
    python = f"{platform.python_implementation()} {platform.python_version()}"
    code = "native" if python.startswith("CPython") else "jit"
    print("speed25519 1", code, ",".join(OPERATIONS), VERSION, "on", python, flush=True)

    items: list[Item] = []
    for line in sys.stdin:
        request, *words = line.split()
        if request == "load":
            items = [prepare(words[0], word) for word in words[1:]]
            print("ok", flush=True)
        elif request == "run":
            first, start, end = map(int, words)
            run(items[first:start])
            print(run(items[start:end]), flush=True)
        else:
            print(" ".join(map(show, items)), flush=True)


if __name__ == "__main__":
    main()
