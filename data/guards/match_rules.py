"""Matches toolcall rules with Python's own `re`, in a process that omh can end. One JSON line in, one out."""

import json
import re
import signal
import sys

try:
    from re import _parser as parser
except ImportError:
    import sre_parse as parser

SEARCHED_CHARACTERS = 20_000
CPU_SECONDS = 1.5


def nests_repeats(node, repeated=False):
    if isinstance(node, tuple) and node and (node[0] is parser.MAX_REPEAT or node[0] is parser.MIN_REPEAT):
        _, most, body = node[1]
        unbounded = most == parser.MAXREPEAT
        return (repeated and unbounded) or nests_repeats(body, repeated or unbounded)
    is_branching = isinstance(node, (tuple, list, parser.SubPattern))
    return is_branching and any(nests_repeats(child, repeated) for child in node)


def problem_with(pattern):
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        return f"is not a Python regular expression ({error})"
    return "has an unbounded repeat inside another" if nests_repeats(parser.parse(pattern)) else None


def check(patterns):
    return [problem_with(pattern) for pattern in patterns]


def search(calls, rules):
    """The first rule that matches one of its calls, or that was being tried when the time ran out."""
    texts = [
        f"{call['name']}\n{json.dumps(call['args'], ensure_ascii=False, sort_keys=True)}"[:SEARCHED_CHARACTERS]
        for call in calls
    ]
    place = 0
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        for place, rule in enumerate(rules):
            if any(re.search(rule["pattern"], texts[call]) for call in rule["calls"]):
                return {"rule": place, "timedOut": False}
    except TimeoutError:
        return {"rule": place, "timedOut": True}
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def give_up(*_):
    raise TimeoutError


signal.signal(signal.SIGVTALRM, give_up)
for line in sys.stdin.buffer:
    request = json.loads(line)
    asked, do = request.pop("id"), request.pop("do")
    print(json.dumps({"id": asked, "result": {"check": check, "search": search}[do](**request)}), flush=True)
