"""Programs of our own for the other consoles that Debian has a core for, and profiles for them.

Each counts its frames in `ticks`, and copies what the console's hardware says of the pad to `pad`.
The `*_runtime` functions are like those of roms.py.
"""

import hashlib
import struct

from harness import BUILD
from oracle.libretro.roms import LOGO_START, assemble, byte_at, write_runtime

RUNNING = {"running": {"start": [{"frames": 4}]}}

NES_PORTS = """
reset:  78 D8 A2 FF 9A
warm1:  2C 02 20 10 >warm1
warm2:  2C 02 20 10 >warm2
        A9 80 8D 00 20
idle:   4C @idle
frame:  E6 00                   ; frames += 1
        A5 00 29 {every} D0 >done
        E6 01                   ; ticks += 1, in a frame that reads the pads
        AD 17 40 85 02          ; the light gun's trigger is bit 4
        A9 01 8D 16 40 A9 00 8D 16 40
        A0 00
byte:   A2 08
bit:    AD 16 40 4A 66 03 AD 17 40 4A 66 04
        CA D0 >bit
        A5 03 99 10 00          ; from 0x10: pad 1, pad 3, the Four Score's signature
        A5 04 99 14 00          ; from 0x14: pad 2, pad 4, its other signature
        C8 C0 03 D0 >byte
        A9 5A 8D 00 60          ; battery RAM
done:   40
"""


def nes_ports_runtime(folder, every=1, board=0x02, **changes):
    """Reads 24 bits from each port, in one of `every` frames (a power of two).

    `board` is the header's byte of flags: by default a battery and no mapper.
    """
    code, labels = assemble(0x8000, NES_PORTS.format(every=f"{every - 1:02X}"))
    program = code.ljust(0x3FFA, b"\0")
    program += struct.pack("<3H", labels["frame"], labels["reset"], labels["reset"])
    rom = b"NES\x1a\x01\x01" + bytes([board]) + bytes(9) + program + bytes(0x2000)
    values = {"frames": byte_at(0), "ticks": byte_at(1), "gun": byte_at(2)}
    values |= {f"pad{n}": byte_at(at) for n, at in zip((1, 3, 2, 4), (0x10, 0x11, 0x14, 0x15))}
    profile = {"core": "nestopia", "system": "nes", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "ports.nes", rom, profile, changes)


GAME_BOY_BANKS = """
        F3 31 FE FF
        3E 5A E0 D3             ; 0x5A in high RAM, at 0xFFD3
        3E D3 EA 10 C0 3E DF EA 11 C0   ; at 0xC010, a pointer to 0xDFD3
        3E 0A EA 00 00          ; the cartridge's RAM is on
        06 07
work:   78 E0 70 F6 70 EA D3 DF ; 0x70 + N at 0xDFD3 of work RAM bank N
        78 E6 03 EA 00 40 F6 A0 EA 05 A0  ; 0xA0 + N at 0xA005 of cartridge RAM bank N
        05 20 >work
        3E 01 E0 4F 3E 91 EA 00 98 AF E0 4F 3E 90 EA 00 98  ; and likewise in video RAM
        AF EA 00 C0
wait:   F0 44 FE 90 20 >wait
        21 00 C0 34 7E          ; ticks += 1
        E6 07 E0 70             ; each tick selects other banks
        7E E6 03 EA 00 40 EA 00 20
        FA D3 DF EA 01 C0       ; what the processor sees at 0xDFD3,
        FA 05 A0 EA 02 C0       ; at 0xA005,
        FA 00 40 EA 03 C0       ; at 0x4000,
        FA D3 FD EA 04 C0       ; and in the echo of 0xDDD3
leave:  F0 44 FE 90 28 >leave
        18 >wait
"""


def game_boy_banks_runtime(folder, color=True, **changes):
    """An MBC5 cartridge with four banks of ROM, which begin with 0x40 + N, and four of RAM."""
    code, _ = assemble(0x150, GAME_BOY_BANKS)
    rom = bytearray(0x10000)
    rom[0::0x4000] = range(0x40, 0x44)
    rom[0x100:0x108] = bytes.fromhex("00 C3 50 01") + LOGO_START
    rom[0x143] = 0xC0 if color else 0
    rom[0x147:0x14A] = [0x1B, 1, 3]
    rom[0x14D] = -(sum(rom[0x134:0x14D]) + 25) & 0xFF
    rom[0x150:0x150 + len(code)] = code
    profile = {"core": "gambatte", "system": "gb", "scenarios": RUNNING}
    return write_runtime(folder, "banks.gbc" if color else "banks.gb", bytes(rom), profile, changes)


SNES_PROGRAM = """
reset:  78 D8 A2 FF 9A
        A2 00
clear:  74 00 E8 E0 40 D0 >clear
        A9 34 85 20 A9 12 85 21 A9 7F 85 22   ; at 0x20, a long pointer to 0x7F1234
        A9 77 87 20 8F 00 00 70               ; 0x77 there, and in battery RAM
wait:   AD 12 42 30 >wait
blank:  AD 12 42 10 >blank
        E6 00                   ; ticks += 1
        A9 FF 8D 01 42          ; a multitap shows pads 2 and 3
        A9 01 8D 16 40 9C 16 40
        A2 20
first:  AD 16 40 4A 26 04 26 05 26 06 26 07   ; 32 bits of port 1
        E0 11 90 >next
        AD 17 40 4A 26 08 26 09 4A 26 0A 26 0B
next:   CA D0 >first
        A9 7F 8D 01 42          ; and now pads 4 and 5
        A2 10
second: AD 17 40 4A 26 0C 26 0D
        CA D0 >second
        80 >wait
"""


def snes_runtime(folder, core="bsnes_mercury_performance", **changes):
    code, _ = assemble(0x8000, SNES_PROGRAM)
    rom = bytearray(code.ljust(0x8000, b"\0"))
    rom[0x7FC0:0x7FD9] = b"LOCKSTEP".ljust(21) + bytes([0x20, 2, 5, 1])
    rom[0x7FDC:0x7FE0] = b"\xff\xff\0\0"
    rom[0x7FFC:0x7FFE] = b"\0\x80"
    values = {"ticks": byte_at(0x7E0000), "pad": byte_at(0x7E0006, "<u2")}
    profile = {"core": core, "system": "snes", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "walk.sfc", bytes(rom), profile, changes)


PC_ENGINE_PROGRAM = """
reset:  78 D4 D8
        A9 FF 53 01 A9 F8 53 02 ; the hardware at 0, and RAM at 0x2000
        A2 FF 9A 64 00
        A9 42 85 10 A9 20 85 11 ; at 0x2010, a pointer to 0x2042
        A9 77 92 10
        03 05 13 08 23 00       ; the video chip notes each vertical blank
wait:   AD 00 00 29 20 F0 >wait
        E6 00                   ; ticks += 1
        A9 01 8D 00 10 A9 03 8D 00 10
        A2 00
pad:    A9 01 8D 00 10 EA EA AD 00 10 0A 0A 0A 0A 85 08
        9C 00 10 EA EA AD 00 10 29 0F 05 08 49 FF
        95 01                   ; from 0x2001, each pad of the multitap
        E8 E0 05 D0 >pad
        80 >wait
"""


def pc_engine_runtime(folder, **changes):
    code, _ = assemble(0xE000, PC_ENGINE_PROGRAM)
    rom = code.ljust(0x1FFE, b"\0") + b"\0\xE0"
    values = {"ticks": byte_at(0xF80000), "pad": byte_at(0xF80001)}
    profile = {"core": "mednafen_pce_fast", "system": "pce", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "walk.pce", rom, profile, changes)


WONDERSWAN_PROGRAM = """
        FA 31 C0 8E D8          ; cli, and data in segment 0
        A2 00 01
        C7 06 10 01 42 01       ; at 0x110, a pointer to 0x142
        C6 06 42 01 77
wait:   E4 02 3C 50 75 >wait    ; until line 80
        FE 06 00 01             ; ticks += 1
        B0 10 E6 B5 E4 B5 24 0F 88 C3           ; the Y buttons,
        B0 20 E6 B5 E4 B5 C0 E0 04 08 C3        ; the X buttons,
        B0 40 E6 B5 E4 B5 24 0F 88 C7           ; and Start, A and B
        89 1E 02 01
leave:  E4 02 3C 50 74 >leave
        EB >wait
"""


def wonderswan_runtime(folder, **changes):
    code, _ = assemble(0, WONDERSWAN_PROGRAM)
    rom = code.ljust(0xFFF0, b"\0") + bytes.fromhex("EA 0000 00F0 00 00 01 00 00 00 00 04 00 0000")
    values = {"ticks": byte_at(0x100), "pad": byte_at(0x102, "<u2")}
    profile = {"core": "mednafen_wswan", "system": "wswan", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "walk.wsc", rom, profile, changes)


def v810(opcode, first, second, immediate=None):
    word = struct.pack("<H", opcode << 10 | second << 5 | first & 31)
    return word if immediate is None else word + struct.pack("<H", immediate & 0xFFFF)


def virtual_boy_runtime(folder, **changes):
    """It counts rounds of its loop, which are shorter than a frame, and not frames."""
    movhi, movea, load, load_byte, store, store_byte, add = 0x2F, 0x28, 0x33, 0x30, 0x37, 0x34, 0x11
    code = v810(movhi, 0, 6, 0x0500) + v810(movhi, 0, 7, 0x0200)
    code += v810(movea, 6, 8, 0x42) + v810(store, 6, 8, 0x10)  # A pointer to 0x05000042.
    code += v810(movea, 0, 8, 0x77) + v810(store_byte, 6, 8, 0x42)
    loop = v810(movea, 0, 8, 0x84) + v810(store_byte, 7, 8, 0x28)  # Read the pad.
    loop += v810(load_byte, 7, 8, 0x28) + v810(0x2D, 8, 8, 2) + struct.pack("<H", 0x95F8)
    for register, place in ((0x10, 4), (0x14, 5)):
        loop += v810(load_byte, 7, 8, register) + v810(store_byte, 6, 8, place)
    loop += v810(load, 6, 8, 0) + v810(add, 1, 8) + v810(store, 6, 8, 0)
    code += loop + struct.pack("<H", 0x8A00 | -len(loop) & 0x1FF)
    start = v810(movhi, 0, 6, 0x0700) + v810(0x06, 6, 0)
    rom = code.ljust(0x3F0, b"\0") + start.ljust(0x10, b"\0")
    values = {"ticks": byte_at(0x05000000, "<u4"), "pad": byte_at(0x05000004, "<u2")}
    values["pad"]["mask"] = 0xFFFC
    profile = {"core": "mednafen_vb", "system": "vb", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "walk.vb", rom, profile, changes)


DS_ARM9 = [0xEAFFFFFE]  # b .
DS_ARM7 = [
    0xE3A00301,  # mov r0, #0x04000000     the registers
    0xE3A01621,  # mov r1, #0x02100000     the RAM of both processors
    0xE2803C01,  # add r3, r0, #0x100
    0xE2814042,  # add r4, r1, #0x42
    0xE5814010,  # str r4, [r1, #0x10]     a pointer to 0x02100042
    0xE3A05077,  # mov r5, #0x77
    0xE5C45000,  # strb r5, [r4]
    0xE1D040B6,  # wait: ldrh r4, [r0, #6]
    0xE3540050,  # cmp r4, #80             until line 80
    0x1AFFFFFC,  # bne wait
    0xE5915000,  # ldr r5, [r1]
    0xE2855001,  # add r5, r5, #1          ticks += 1
    0xE5815000,  # str r5, [r1]
    0xE1D343B0,  # ldrh r4, [r3, #0x30]    ten buttons,
    0xE1D353B6,  # ldrh r5, [r3, #0x36]    then X, Y, and in bit 6 the pen
    0xE1A04B04,  # mov r4, r4, lsl #22
    0xE1A05505,  # mov r5, r5, lsl #10
    0xE1854B24,  # orr r4, r5, r4, lsr #22
    0xE1E04004,  # mvn r4, r4
    0xE5814004,  # str r4, [r1, #4]
    0xE1D040B6,  # leave: ldrh r4, [r0, #6]
    0xE3540050,  # cmp r4, #80
    0x0AFFFFFC,  # beq leave
    0xEAFFFFEE,  # b wait
]


def ds_runtime(folder, **changes):
    rom = bytearray(0x20000)
    rom[0:16] = b"LOCKSTEP\0\0\0\0####"
    for at, offset, address, words in ((0x20, 0x200, 0x02000000, DS_ARM9),
                                       (0x30, 0x400, 0x02380000, DS_ARM7)):
        struct.pack_into("<4I", rom, at, offset, address, address, 4 * len(words))
        struct.pack_into(f"<{len(words)}I", rom, offset, *words)
    values = {"ticks": byte_at(0x02100000), "pad": {**byte_at(0x02100004, "<u2"), "mask": 0xFFF}}
    profile = {"core": "desmume", "system": "nds", "values": values, "scenarios": RUNNING}
    return write_runtime(folder, "walk.nds", bytes(rom), profile, changes)


def mips(opcode, target, base, immediate):
    return [opcode << 26 | base << 21 | target << 16 | immediate & 0xFFFF]


def playstation_bios():
    """In each frame it sends the pad's read command, and keeps the nine bytes of the answer."""
    addiu, andi, ori, lui, lbu, lhu, lw, sb, sh, sw, beq, bne = (
        9, 12, 13, 15, 36, 37, 35, 40, 41, 43, 4, 5)
    io, ram, t, nop = 8, 9, 10, [0]

    def put(store, base, offset, value):
        return mips(ori, t, 0, value) + mips(store, t, base, offset)

    def until(load, offset, bit):
        return mips(load, t, io, offset) + nop + mips(andi, t, t, bit) + mips(beq, 0, t, -4) + nop

    pause = mips(ori, t, 0, 40) + mips(bne, 0, t, -1) + mips(addiu, t, t, -1)
    code = mips(lui, io, 0, 0x1F80) + mips(lui, ram, 0, 0x8001)
    code += mips(ori, t, ram, 0x42) + mips(sw, t, ram, 0x10) + put(sb, ram, 0x42, 0x77)
    code += put(sb, io, 0x20, 0x66)  # The scratchpad.
    code += put(sh, io, 0x1048, 0x0D) + put(sh, io, 0x104E, 0x88)
    loop = mips(sw, 0, io, 0x1070) + until(lw, 0x1070, 1)  # The vertical blank.
    loop += put(sh, io, 0x104A, 0x1003) + mips(lbu, t, io, 0x1040) + pause
    for index, byte in enumerate([1, 0x42] + [0] * 7):
        loop += put(sb, io, 0x1040, byte) + until(lhu, 0x1044, 2)
        loop += mips(lbu, t, io, 0x1040) + nop + mips(sb, t, ram, 0x20 + index) + pause
    loop += mips(sh, 0, io, 0x104A)
    loop += mips(lw, t, ram, 0) + nop + mips(addiu, t, t, 1) + mips(sw, t, ram, 0)
    code += loop + mips(beq, 0, 0, -len(loop) - 1) + nop
    return struct.pack(f"<{len(code)}I", *code).ljust(0x80000, b"\0")


def sector_checksum(body):
    """ECMA-130's error detection code."""
    check = 0
    for byte in body.lstrip(b"\0"):
        check ^= byte
        for _ in range(8):
            check = check >> 1 ^ (0xD8018001 if check & 1 else 0)
    return struct.pack("<I", check)


def playstation_track():
    """Raw sectors, with nothing in them but an ISO 9660 descriptor and an empty root folder."""
    contents = {16: b"\x01CD001\x01".ljust(156, b"\0") + struct.pack("<2BI4xI", 34, 0, 18, 2048)}
    sectors = []
    for number in range(24):
        body = bytes(8) + contents.get(number, b"").ljust(2048, b"\0")
        place = bytes.fromhex(f"0002{number:02}02")
        sector = b"\0" + b"\xff" * 10 + b"\0" + place + body + sector_checksum(body)
        sectors.append(sector.ljust(2352, b"\0"))
    return b"".join(sectors)


def playstation_runtime(folder, **changes):
    """A disc of a cue sheet and a track, and a BIOS of our own that never looks at it."""
    def listed(name, content):
        (folder / name).write_bytes(content)
        return {"sha256": [hashlib.sha256(content).hexdigest()], "places": [name]}

    bios = listed("own.bios", playstation_bios())
    (folder / "Disc (Track 1).bin").write_bytes(playstation_track())
    sheet = b'FILE "Disc (Track 1).bin" BINARY\r\n TRACK 01 MODE2/2352\r\n  INDEX 01 00:00:00\r\n'
    values = {"ticks": byte_at(0x80010000), "pad": byte_at(0x80010023, "<u2")}
    profile = {"core": "mednafen_psx", "system": "psx", "values": values, "scenarios": RUNNING}
    profile["system_files"] = {f"scph550{region}.bin": bios for region in "012"}
    return write_runtime(folder, "Disc.cue", sheet, profile, changes)


ECHOED = ["frames", "pad", "pattern", "f1", "typed", "key_events", "stick"]


def echo_runtime(folder, habit="none", name="game.bin", **changes):
    """On echo_core.c, which is no console."""
    profile = {
        "core": str(BUILD / "test/oracle/libretro/echo_libretro.so"),
        "system": "other",
        "options": {"habit": habit},
        "values": {word: byte_at(4 * at, "<i4") for at, word in enumerate(ECHOED)},
    }
    return write_runtime(folder, name, b"game", profile, changes)
