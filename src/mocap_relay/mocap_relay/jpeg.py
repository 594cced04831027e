"""Looking at a JPEG without decoding it."""

_FRAME_HEADERS = (0xC0, 0xC1, 0xC2)


def size_of(picture: bytes) -> tuple[int, int] | None:
    """The width and height that it declares; None if it is not a JPEG that browsers read."""
    at = 2 if picture.startswith(b"\xff\xd8") else len(picture)
    while at + 9 <= len(picture) and picture[at] == 0xFF:
        marker = picture[at + 1]
        if marker in _FRAME_HEADERS:
            height, width = (int.from_bytes(picture[n : n + 2], "big") for n in (at + 5, at + 7))
            return width, height
        # Past anything else, such as padding, a decoder might find another header than we do.
        if not (marker in (0xC4, 0xDB, 0xDD, 0xFE) or 0xE0 <= marker <= 0xEF):
            return None
        at += 2 + int.from_bytes(picture[at + 2 : at + 4], "big")
    return None
