"""Categories that a model knows only by a hash, as CatBoost does, until rows show their names.

CatBoost hashes text exactly as it is, spaces included, a whole number as its digits, and true and
false as "1" and "0". So 1, "1" and True are one category, and "01" and "True" are two others.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

UNNAMED = "unnamed category"  # alone, it is all that a feature has which no tree tests
_MOST = 63  # with "any other", one word of a set's bits, so that a forest's arrays stay as they are

_MASK = 2**64 - 1
_K0, _K1 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273
_K2, _K3 = 0x9AE16A3B2F90404F, 0xC949D7C7509E6557
_MULTIPLIER = 0x9DDFEA08EB382D69


def placeholder(hashed: int) -> str:
    return f"{UNNAMED} {hashed % 2**32}"


def placeholder_for(value: Any) -> str:
    """The stand-in for a value's hash. A stand-in is its own."""
    if is_unnamed(value):
        return str(value)
    value = _as_name(value)
    text = str(int(value) if isinstance(value, bool) else value)
    return placeholder(city_hash(text.encode(errors="replace")))


def is_unnamed(category: Any) -> bool:
    return isinstance(category, str) and category.startswith(UNNAMED)


def codes_by_hash(categories: tuple[Any, ...]) -> dict[str, int]:
    return {placeholder_for(category): code for code, category in enumerate(categories)}


def find_by_hash(codes: Mapping[str, int], value: Any, other: int | None) -> int | None:
    """A value's code among `codes_by_hash`, or else `other`.

    CatBoost refuses floats, so in training 3.0 was either the integer 3 or the text "3.0".
    If the model knows both, the float has no code.
    """
    found = {codes.get(placeholder_for(name)) for name in _possible_names(value)} - {None}
    return other if not found else found.pop() if len(found) == 1 else None


def with_names(categories: tuple[Any, ...], values: Iterable[Any]) -> tuple[Any, ...]:
    """The categories under the names of those values that they stand for, in the values' types.

    The first values that a feature meets also add the categories which no tree tests. These come
    last, and no code of a tested category changes.
    """
    codes, values = codes_by_hash(categories), [each for each in values if not is_unnamed(each)]
    floats = [each for each in values if len(_possible_names(each)) > 1]
    as_text = any(placeholder_for(str(each)) in codes for each in floats)
    given = [_possible_names(each)[-1 if as_text else 0] for each in values]
    truths = [False, True] if any(isinstance(each, bool) for each in given) else []
    names = {placeholder_for(name): name for name in (*truths, *given)}
    named = []
    for category in categories:
        if category != UNNAMED:
            name = names.pop(placeholder_for(category), category)
            named.append(name if isinstance(category, str) else category)
    if all(map(is_unnamed, categories)) or truths:
        named += list(names.values())[: max(0, _MOST - len(named))]
    return tuple(named) or categories


def _as_name(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _possible_names(value: Any) -> tuple[Any, ...]:
    is_whole_float = isinstance(value, float | np.floating) and float(value).is_integer()
    return (_as_name(value), str(value)) if is_whole_float else (_as_name(value),)


def city_hash(data: bytes) -> int:
    size = len(data)
    part = _tiny if size <= 16 else _short if size <= 32 else _medium if size <= 64 else _long
    return part(data) & _MASK


def _word(data: bytes, start: int, size: int = 8) -> int:
    start %= len(data)
    return int.from_bytes(data[start : start + size], "little")


def _turn(value: int, bits: int) -> int:
    value &= _MASK
    return (value >> bits | value << 64 - bits) & _MASK


def _fold(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def _mix(low: int, high: int) -> int:
    return _fold((high ^ _fold((low ^ high) * _MULTIPLIER)) * _MULTIPLIER) * _MULTIPLIER & _MASK


def _tiny(data: bytes) -> int:
    size = len(data)
    if size > 8:
        last = _word(data, -8)
        return _mix(_word(data, 0), _turn(last + size, size)) ^ last
    if size >= 4:
        return _mix(size + 8 * _word(data, 0, 4), _word(data, -4, 4))
    if not size:
        return _K2
    return _fold((data[0] + 256 * data[size // 2]) * _K2 ^ (size + 4 * data[-1]) * _K3) * _K2


def _short(data: bytes) -> int:
    first, second = _word(data, 0) * _K1, _word(data, 8)
    last, before = _word(data, -8) * _K2, _word(data, -16) * _K0
    low = _turn(first - second, 43) + _turn(last, 30) + before
    return _mix(low, first + _turn(second ^ _K3, 20) - last + len(data))


def _medium(data: bytes) -> int:
    def half(seed: int, start: int, extra: int) -> tuple[int, int]:
        once = seed + _word(data, start)
        twice = once + _word(data, start + 8)
        turned = _turn(seed + extra, 52) + _turn(seed, 37) + _turn(once, 7) + _turn(twice, 31)
        return twice + extra, turned

    front = half(_word(data, 0) + (len(data) + _word(data, -16)) * _K0, 8, _word(data, 24))
    back = half(_word(data, 16) + _word(data, -32), -24, _word(data, -8))
    mixed = _fold((front[0] + back[1]) * _K2 + (back[0] + front[1]) * _K0)
    return _fold(mixed * _K0 + front[1]) * _K2


def _block(data: bytes, start: int, first: int, second: int) -> tuple[int, int]:
    """Two words from 32 bytes and two seeds."""
    words = [_word(data, start + offset) for offset in (0, 8, 16, 24)]
    opening, total = first + words[0], first + sum(words[:3])
    turned = _turn(second + opening + words[3], 21) + _turn(total, 44)
    return total + words[3] & _MASK, turned + opening & _MASK


def _long(data: bytes) -> int:
    size = len(data)
    x, y, z = _word(data, 0), _word(data, -16) ^ _K1, _word(data, -56) ^ _K0
    v, w = _block(data, -64, size, y), _block(data, -32, size * _K1, _K0)
    z += _fold(v[1]) * _K1
    x, y = _turn(z + x, 39) * _K1, _turn(y, 33) * _K1
    for start in range(0, (size - 1) // 64 * 64, 64):
        x = _turn(x + y + v[0] + _word(data, start + 16), 37) * _K1 ^ w[1]
        y = _turn(y + v[1] + _word(data, start + 48), 42) * _K1 ^ v[0]
        z = _turn(z ^ w[0], 33)
        v, w = _block(data, start, v[1] * _K1, x + w[0]), _block(data, start + 32, z + w[1], y)
        x, z = z, x
    return _mix(_mix(v[0], w[0]) + _fold(y) * _K1 + z, _mix(v[1], w[1]) + x)
