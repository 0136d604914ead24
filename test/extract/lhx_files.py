"""Builds files in the formats of docs/lhx.md. None of this is game data."""

import struct

# The examples in docs/lhx.md.
EXAMPLE_PNT = bytes.fromhex(
    "000012000000240000000000000000000000" "000000000000 00000A000000 0A000000FBFF FF0000"
)
EXAMPLE_BIN = bytes.fromhex("0103000000000000000000000100" "10000004FF0003000102")
EXAMPLE_LZSS = bytes.fromhex("08000000074C4858EEF2")

CORNERS = [(0, 0, 0), (0, 10, 0), (10, 10, 0), (10, 0, 0), (3, 4, 12)]
SPLIT = bytes.fromhex("00 0510 0020 0030")
LEAF = bytes.fromhex("03 05 0010 0110 0210 0310 0410")
MOVING_LEAF = bytes.fromhex("07 01 0010 000000000000 010203")


def pnt(*levels):
    body, starts = b"", [0, 0, 0, 0]
    for number, vertices in enumerate(levels):
        starts[number] = 18 + len(body)
        body += b"".join(struct.pack("<3h", *vertex) for vertex in vertices)
        starts[2 + number] = 18 + len(body)
        body += b"\xff" * len(vertices)
    return struct.pack("<9H", 0, *starts, 0, 0, 0, 0) + body


def element(kind, payload, color=4, opacity=255):
    return struct.pack("<BHBB", kind, 0x1234, color, opacity) + bytes(payload)


def polygon(kind, indices, **looks):
    return element(kind, [0, len(indices), *indices], **looks)


def sphere(radius, centre):
    return element(3, struct.pack("<HB", radius, centre), color=14)


def level(elements, vertices=len(CORNERS), nodes=b""):
    header = struct.pack("<BBIIHBB", len(elements), vertices, 0, 0, 0x1000 if nodes else 0, 0, 0)
    return header + b"".join(elements) + nodes


EVERY_ELEMENT = [
    polygon(0x10, [0, 1, 2, 3]),
    polygon(0x18, [3, 2, 1, 0], color=2),
    polygon(0x00, [0, 1, 4], color=9, opacity=0x5A),
    polygon(0x08, [1, 2, 4]),
    element(0x01, [0, 4], color=15),
    element(0x11, [0, 1], color=15),
    element(0x02, [3]),
    sphere(3, 4),
    element(0x04, [9, 9, 2]),
]
TWO_LEVEL_PNT = pnt(CORNERS, CORNERS)
TWO_LEVEL_BIN = (level(EVERY_ELEMENT[:1], nodes=SPLIT + LEAF + MOVING_LEAF)
                 + level(EVERY_ELEMENT))


def write_model(stem, pnt_bytes, bin_bytes):
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".pnt").write_bytes(pnt_bytes)
    stem.with_suffix(".bin").write_bytes(bin_bytes)
    return stem


def lzss(size, *items):
    """An item is a literal byte, or the (ring position, count) of a copy."""
    stream = struct.pack("<I", size)
    for at in range(0, len(items), 8):
        group = items[at:at + 8]
        stream += bytes([sum(isinstance(item, int) << bit for bit, item in enumerate(group))])
        for item in group:
            is_literal = isinstance(item, int)
            stream += bytes([item] if is_literal
                            else [item[0] & 255, item[0] >> 8 << 4 | item[1] - 3])
    return stream


def archive(*members):
    """A member is (name, method, stored bytes)."""
    table, body = b"", b""
    for name, method, data in [*members, (b"", 0, b"")]:
        table += struct.pack("<13sBI", name, method, 7 + 18 * (len(members) + 1) + len(body))
        body += data
    return b"EALIB" + struct.pack("<H", len(members)) + table + body


PICTURE = b"PXPK" + struct.pack("<4HI", 4, 4, 0, 2, 0) + lzss(2, 0b00011011, 0b11000000)
ARCHIVE = archive((b"PLAIN.TXT", 0, b"hello"), (b"A.PIC", 3, PICTURE),
                  (b"EMPTY", 0, b""), (b"PACKED.BIN", 1, EXAMPLE_LZSS))
