"""The package's JSON reader and writer, against Python's, in a locale with decimal commas."""

import json
import math
import random

EDGES = [
    *(
        "",
        " ",
        "[1,]",
        "[,1]",
        "{,}",
        '{"a":1,}',
        "{1:2}",
        "01",
        "-",
        "1.",
        ".5",
        "+1",
        "1e",
        "1 2",
    ),
    *("NaN", "Infinity", "1e999", "tru", '"\\u12"', '"\\u 123"', '"\\x"', '"a', '"\n"', "\u0661"),
    *("[ ]", "{ }", "-0", "1E+2", "1e-7", "1798178400.2501", '"\\/\\ud83c\\udfc0\\ud800"'),
    '{"a":1,"a":2}',
]


def random_value(rng, depth=0):
    text = "".join(rng.choices('ab "\\/\n\t\x00\x1fë語🏀', k=rng.randrange(6)))
    number = rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30)
    choices = [None, True, False, rng.randint(-(2**53), 2**53), number, text]
    if depth < 3 and rng.random() < 0.6:
        items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
        choices = [items, {f"{text}{index}": item for index, item in enumerate(items)}]
    return rng.choice(choices)


def meaning(text):
    """The value in a list of one, or None if the text is not JSON."""

    def finite(number):
        if not math.isfinite(float(number)):
            raise ValueError(number)
        return float(number)

    try:
        return [json.loads(text, parse_float=finite, parse_int=finite, parse_constant=finite)]
    except ValueError:
        return None


def test_it_agrees_with_python_on_good_and_damaged_text(csharp):
    rng = random.Random(3)
    texts = list(EDGES)
    for _ in range(1500):
        style = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, 1])}
        text = json.dumps(random_value(rng), **style)
        at = rng.randrange(len(text))
        texts += [text, text[:at] + rng.choice(["", *'{}[]",:\\-.e0u ']) + text[at + 1 :]]

    for text, rewritten in zip(texts, csharp("rewrite-json", texts), strict=True):
        assert (rewritten is None) == (meaning(text) is None), text
        assert rewritten is None or meaning(rewritten) == meaning(text), text


def test_deep_nesting_is_refused_before_the_stack_runs_out(csharp):
    assert csharp("rewrite-json", ["[" * 100_000, '{"a":' * 100_000]) == [None, None]
