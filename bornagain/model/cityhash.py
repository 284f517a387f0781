"""CityHash64 in its first version, by which CatBoost knows a category. Later versions differ."""

_MASK = 2**64 - 1
_K0, _K1 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273
_K2, _K3 = 0x9AE16A3B2F90404F, 0xC949D7C7509E6557
_MULTIPLIER = 0x9DDFEA08EB382D69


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
