"""Builds files in the formats of docs/mission-impossible.md. None of this is game data."""

import struct
import zlib

# The example in docs/mission-impossible.md.
EXAMPLE_SCRIPT = bytes.fromhex(
    "534F4F4C 0000004A 0001 0000 00000014 FFFF0000"
    "0012 0014 0032 0001 FFFF FFFF 0031 0001 0014 0005"
    "071200 050300 1E 032600 050700 091200 28 3B 050100 050200 051000 3E 02 00"
    "0001 0012"
)
RGBA, CI, IA, INTENSITY = 0, 2, 3, 4


def command(first, second=0):
    return struct.pack(">II", first, second)


END = command(0xB8000000)
TEXTURED = command(0xFC40FE81, 0xFFFFF3F9) + command(0xBB000001, 0xFFFFFFFF)
SHADED = command(0xFCFFFFFF, 0xFFFE793C)


def vertex(x, y, z, s=0, t=0, color=(255, 255, 255, 255)):
    return struct.pack(">3hH2h4B", x, y, z, 0, s, t, *color)


QUAD = (vertex(0, 0, 0, 0, 128, (255, 0, 0, 255)) + vertex(0, 10, 0, 0, 0)
        + vertex(10, 10, 0, 128, 0) + vertex(10, 0, 0, 128, 128))


def load(pointer, count, slot=0):
    return command(0x04000000 | slot * 2 << 16 | count << 10 | count * 16 - 1, pointer)


def triangles(*slots):
    words = [a << 17 | b << 9 | c << 1 for a, b, c in slots]
    return command(0xB1000000 | words[0], words[1]) if words[1:] else command(0xBF000000, words[0])


def draw_quad(pointer):
    return load(pointer, 4) + triangles((0, 1, 2), (0, 2, 3))


def call(pointer, jump=False):
    return command(0x06000000 | jump << 16, pointer)


def tile_size(width, height, tile=0):
    return command(0xF2000000, tile << 24 | (width - 1) * 4 << 12 | (height - 1) * 4)


def texture(pointer, kind, bits, width, height, tile=0, mirror=False, shift=0, palette=0):
    """The game's sequence, with its habits: a 16-bit load, and a stray tile size at the end."""
    load_bits, memory = max(bits, 16), 0x100 * tile
    as_loaded = kind << 21 | (load_bits.bit_length() - 3) << 19
    along_s, along_t = (mirror << 8 | (n.bit_length() - 1) << 4 | shift for n in (width, height))
    return b"".join([
        command(0xFD000000 | as_loaded, pointer),
        command(0xF5000000 | as_loaded | memory, 7 << 24),
        command(0xE6000000),
        command(0xF3000000, 7 << 24 | (width * height * bits // load_bits - 1) << 12 | 0x800),
        command(0xE7000000),
        command(0xF5000000 | kind << 21 | (bits.bit_length() - 3) << 19 | memory,
                tile << 24 | palette << 20 | along_t << 10 | along_s),
        tile_size(width, height, tile),
        tile_size(9, 9, tile),
    ])


def palette(pointer, count, mode, first=0):
    return (command(0xBA000E02, mode << 14) + command(0xFD100000, pointer)
            + command(0xF5000100 + first, 7 << 24) + command(0xF0000000, 7 << 24 | count - 1 << 14))


class Asset:
    def __init__(self, segment=1):
        self.segment = segment
        self.data = bytearray(16)
        self.quad = self.add(QUAD)

    def here(self):
        return self.segment << 24 | len(self.data)

    def add(self, data):
        pointer = self.here()
        self.data += data + bytes(-len(data) % 4)
        return pointer

    def add_last(self, data):
        """Pads in front, so that the file ends with bytes that matter."""
        self.data += bytes(-(len(self.data) + len(data)) % 16)
        return self.add(data)

    def finish(self, *header):
        return struct.pack(">4I", *header) + self.data[16:]

    def static(self, commands, frames=()):
        table = self.add(struct.pack(f">{len(frames)}I", *frames)) if frames else 0
        box = self.add(vertex(99, 99, 99) * 8)
        return self.finish(self.add_last(commands + END), box, len(frames), table)

    def node(self, first, second=0, kind=3):
        return self.add(struct.pack(">IIHh", first, second, kind, 0))

    def group(self, tree, number, position=None):
        record = struct.pack(">6hIHH", 0x400, 0, 0, 10, 10, 10, tree, 2 if position else 0, number)
        return self.node(
            self.add(record + (struct.pack(">3hH", *position, 0) if position else b"")))

    def level(self, tree, placements=()):
        root = self.add(struct.pack(">I4iI", tree, -100000, -100000, 100000, 100000, 1))
        records = b"".join(struct.pack(">20s3i3f", *placement) for placement in placements)
        return self.finish(root, self.add_last(records + bytes(0x2C)), 0, 0)


def textured_model(kind, bits, texels, width, height, before=None, **tile):
    asset = Asset()
    commands = (before(asset) if before else b"") + TEXTURED
    commands += texture(asset.add(texels), kind, bits, width, height, **tile)
    return asset.static(commands + draw_quad(asset.quad))


def static_model():
    """Five triangles; a mirrored texture that has a red and a blue frame."""
    asset = Asset()
    frames = [asset.add(bytes.fromhex(color) * 15 + b"\xff\xff") for color in ("F801", "003F")]
    far = asset.add(vertex(5, 5, 20, color=(0, 255, 0, 255)))
    last = asset.add(triangles((1, 31, 2), (0, 0, 0)) + END)
    nested = asset.add(SHADED + load(far, 1, slot=31) + triangles((0, 31, 1)) + call(last, True))
    surface = TEXTURED + texture(0x07000000, RGBA, 16, 4, 4, mirror=True)
    return asset.static(surface + draw_quad(asset.quad) + call(nested), frames)


def animated_model(before=b""):
    """Two triangles of joint 0, one of joint 21, and one that has two corners in joint 21."""
    asset = Asset()

    def in_joint(joint, commands):
        return command(0x01040040, 0x0A000000 + 0x40 * joint) + commands + command(0xBD000000)

    commands = asset.add(
        before + call(0x0B000018) + texture(asset.add(bytes(range(16))), INTENSITY, 8, 4, 4)
        + in_joint(0, draw_quad(asset.quad)) + call(0x0B000048)
        + in_joint(21, load(asset.quad, 3, slot=4)) + triangles((4, 5, 6), (0, 5, 6)) + END
    )
    joints = asset.add_last(struct.pack(">IHH", 7, 1, 14) + bytes(21 * 8))
    return asset.finish(asset.quad, commands, joints, 0)


def level_model():
    """Three groups that reach a list of two triangles four times; one list is out of reach."""
    asset = Asset(4)
    box = load(asset.add(vertex(-999, -999, -999) * 8), 8) + command(0xBE000000, 14)
    leaf = asset.node(asset.add(box + SHADED + draw_quad(asset.quad) + END))
    asset.node(asset.add(draw_quad(asset.quad) + END))
    tree = asset.node(asset.group(leaf, 1), asset.group(leaf, 2, (100, -200, 300)), kind=0)
    tree = asset.node(tree, asset.group(0, 9), kind=1)
    for _ in range(40):
        tree = asset.node(tree, kind=1)
    tree = asset.node(tree, asset.group(asset.node(leaf, leaf, kind=2), 3), kind=2)
    return asset.level(tree, [(b"A_NAME_OF_TWENTY.DOF", 0x41000000, -2, 3, 0, 90, -0.5),
                              (b"DOOR.DOF", 4, 5, 6, 0, float("nan"), 0)])


def section(*methods):
    """With variables at 0x40 and 0x42. The code, given in hex, starts at 0x44."""
    code = [bytes.fromhex(method) for method in methods]
    offsets = [0x44 + sum(map(len, code[:count])) for count in range(len(code) + 1)]
    header = struct.pack(f">{8 + len(code)}H", 0x40, 0x44, 0xFFFF, 0, 0xFFFF, 0xFFFF, offsets[-1],
                         len(code), *offsets[:-1])
    return header.ljust(0x44, b"\0") + b"".join(code)


def script(*sections):
    count = len(sections)
    offsets = [12 + 8 * count + sum(map(len, sections[:index])) for index in range(count + 1)]
    header = struct.pack(f">4sIHH{count}I", b"SOOL", offsets[-1], count, 0, *offsets[:-1])
    return header + bytes(4 * count) + b"".join(sections)


def deflated(data):
    packer = zlib.compressobj(9, wbits=-15)
    return len(data), 4, packer.compress(data) + packer.flush()


def stored(data):
    return len(data), 0, data


def burp(*entries):
    """An entry is (unpacked size, method, stored bytes)."""
    table, body = b"", b""
    for size, method, data in entries:
        table += struct.pack(">4IB3x", size, len(data), 0, 8 + 0x14 * len(entries) + len(body),
                             method)
        body += data + bytes(-len(data) % 4)
    return b"Burp" + struct.pack(">I", len(entries)) + table + body


def rom(*parts, code=b"NMIE", check_codes="26035CF8802B9135"):
    header = bytes.fromhex("80371240 0000000F 80000400 00001444" + check_codes) + bytes(8)
    return header + b"A TEST".ljust(20) + bytes(7) + code + b"\0" + b"".join(parts)


def in_order(image, unit):
    return b"".join(image[at:at + unit][::-1] for at in range(0, len(image), unit))


SMALL_ROM = rom(burp(deflated(EXAMPLE_SCRIPT), deflated(bytes(500)), stored(b"\4abc")))
