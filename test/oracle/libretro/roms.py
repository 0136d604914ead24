"""Tiny programs of our own for real emulator cores, and profiles for them.

Each `*_runtime` function writes a ROM and its profile into a folder and returns the runtime's
spelling. Keyword arguments replace keys of the profile; None removes one.
"""

import hashlib
import json
import struct
from pathlib import Path


def assemble(origin, source):
    """8-bit machine code from hex bytes, `name:` labels, `>name` branches and `@name` addresses."""
    words = [word for line in source.splitlines() for word in line.split(";")[0].split()]
    labels, address = {}, origin
    for word in words:
        if word.endswith(":"):
            labels[word[:-1]] = address
        else:
            address += 2 if word.startswith("@") else 1
    code = bytearray()
    for word in words:
        if word.startswith("@"):
            code += struct.pack("<H", labels[word[1:]])
        elif word.startswith(">"):
            code += struct.pack("b", labels[word[1:]] - (origin + len(code) + 1))
        elif not word.endswith(":"):
            code.append(int(word, 16))
    return bytes(code), labels


NES_PROGRAM = """
reset:  78 D8 A2 FF 9A          ; sei, cld, an empty stack
        E6 0A                   ; boots += 1, which a reset does not clear
        A2 00
copy:   BD 00 90 9D 00 02       ; the data page goes to 0x200
        E8 D0 >copy
warm1:  2C 02 20 10 >warm1      ; the picture unit needs two frames
warm2:  2C 02 20 10 >warm2
        A9 80 8D 00 20          ; an interrupt each frame
        E6 06                   ; ready
idle:   4C @idle

frame:  E6 00                   ; frames += 1
        A9 01 8D 16 40 A9 00 8D 16 40
        A2 08
pads:   AD 16 40 4A 66 01       ; pad 1, with A in bit 0
        AD 17 40 4A 66 02       ; pad 2
        CA D0 >pads
        A5 05 F0 >tick
        C6 05                   ; a lag frame: pause -= 1
        A9 00 85 08             ; it was no tick
        A5 01 29 08 F0 >done
        E6 09 4C @done          ; Start counts, but only here
tick:   E6 03                   ; ticks += 1
        A9 01 85 08             ; it was a tick
        A5 01 10 >left
        E6 04                   ; Right: x += 1
left:   24 01 50 >jump
        C6 04                   ; Left: x -= 1
jump:   A5 01 4A 90 >mark
        A9 03 85 05             ; A: three lag frames
mark:   A5 01 85 07             ; a scratch byte that every tick overwrites
done:   A9 00 A6 05 D0 >store
        A9 01
store:  85 06 40                ; ready = (pause == 0)
"""


def nes_rom(data=b""):
    """Right and Left move x. A pauses the game for three frames. `data` appears at 0x200."""
    code, labels = assemble(0x8000, NES_PROGRAM)
    program = bytearray(0x4000)
    program[:len(code)] = code
    program[0x1000:0x1000 + len(data)] = data
    program[-6:] = struct.pack("<3H", labels["frame"], labels["reset"], labels["reset"])
    return b"NES\x1a\x01\x01" + bytes(10) + bytes(program) + bytes(0x2000)


GAME_BOY_PROGRAM = """
        F3 31 FE FF             ; di, an empty stack
        21 00 C0 AF
clear:  77 2C 20 >clear         ; 0xC000 to 0xC0FF
wait:   21 03 C0 34             ; spins += 1, which shows the smallest slip in timing
        F0 44 FE 90 20 >wait    ; until line 144
        21 00 C0 34             ; ticks += 1
        3E 20 E0 00 F0 00 F0 00 2F E6 0F CB 37 47
        3E 10 E0 00 F0 00 F0 00 2F E6 0F B0
        EA 01 C0                ; pad: A, B, Select, Start, Right, Left, Up, Down from bit 0
        21 02 C0
        CB 67 28 >left 34       ; Right: x += 1
left:   CB 6F 28 >rest 35       ; Left: x -= 1
rest:   {lcd}
leave:  F0 44 FE 90 28 >leave
        18 >wait
"""

LCD_OFF_AND_ON = """
        AF E0 40                ; off
        FA 00 C0 E6 1F 3C 47    ; for a time that varies with the tick
outer:  0E 00
inner:  0D 20 >inner
        05 20 >outer
        3E 91 E0 40             ; on
"""


LOGO_START = bytes.fromhex("CEED6666")  # By these four bytes mGBA knows a Game Boy cartridge.


def game_boy_rom(switches_lcd=False):
    """Right and Left move x."""
    source = GAME_BOY_PROGRAM.format(lcd=LCD_OFF_AND_ON if switches_lcd else "")
    code, _ = assemble(0x150, source)
    rom = bytearray(0x8000)
    rom[0x100:0x104] = bytes.fromhex("00 C3 50 01")
    rom[0x104:0x108] = LOGO_START
    rom[0x14D] = -25 & 0xFF  # The checksum of a header of zeros.
    rom[0x150:0x150 + len(code)] = code
    return bytes(rom)


ADVANCE_PROGRAM = [
    0xE3A00301,  # mov r0, #0x04000000     the registers
    0xE3A01403,  # mov r1, #0x03000000     the fast RAM
    0xE3A02402,  # mov r2, #0x02000000     the large RAM
    0xE2803C01,  # add r3, r0, #0x100
    0xE1D040B6,  # wait: ldrh r4, [r0, #6]
    0xE3540050,  # cmp r4, #80             until line 80
    0x1AFFFFFC,  # bne wait
    0xE5915000,  # ldr r5, [r1]
    0xE2855001,  # add r5, r5, #1          ticks += 1
    0xE5815000,  # str r5, [r1]
    0xE1D343B0,  # ldrh r4, [r3, #0x30]
    0xE1E04004,  # mvn r4, r4
    0xE1C140B4,  # strh r4, [r1, #4]       the pad
    0xE5925000,  # ldr r5, [r2]
    0xE3140010,  # tst r4, #0x10
    0x12855001,  # addne r5, r5, #1        Right: x += 1
    0xE3140020,  # tst r4, #0x20
    0x12455001,  # subne r5, r5, #1        Left: x -= 1
    0xE5825000,  # str r5, [r2]
    0xE1D040B6,  # leave: ldrh r4, [r0, #6]
    0xE3540050,  # cmp r4, #80
    0x0AFFFFFC,  # beq leave
    0xEAFFFFEC,  # b wait
]


def advance_rom():
    """For the Game Boy Advance. Right and Left move x."""
    rom = bytearray(0x400)
    rom[0:4] = struct.pack("<I", 0xEA00002E)  # b 0xC0
    rom[0xB2] = 0x96
    code = struct.pack(f"<{len(ADVANCE_PROGRAM)}I", *ADVANCE_PROGRAM)
    rom[0xC0:0xC0 + len(code)] = code
    return bytes(rom) + bytes(0x80000 - len(rom))  # mGBA takes a small image for a RAM program.


def write_runtime(folder, name, rom, profile, changes):
    folder = Path(folder)
    (folder / name).write_bytes(rom)
    media = {"sha256": [hashlib.sha256(rom).hexdigest()], "places": [name]}
    whole = {"version": 1, "media": media, **profile, **changes}
    path = folder / f"{name}.json"
    path.write_text(json.dumps({k: v for k, v in whole.items() if v is not None}, indent=1))
    return f"libretro:{path}"


def byte_at(address, kind="|u1"):
    return {"address": hex(address), "type": kind}


NES_VALUES = {
    "pad": byte_at(1),
    "pad2": byte_at(2),
    "ticks": byte_at(3),
    "x": byte_at(4, "|i1"),
    "starts": byte_at(9),
    "boots": byte_at(10),
}


def nes_runtime(folder, data=b"", **changes):
    profile = {"core": "nestopia", "system": "nes", "values": NES_VALUES}
    profile["tick"] = {"ready": {**byte_at(6), "equals": 1}}
    return write_runtime(folder, "walk.nes", nes_rom(data), profile, changes)


def game_boy_runtime(folder, switches_lcd=False, **changes):
    """With `switches_lcd`, Gambatte's restore is unsound."""
    values = {"ticks": byte_at(0xC000), "pad": byte_at(0xC001), "x": byte_at(0xC002, "|i1")}
    profile = {"core": "gambatte", "system": "gb", "values": {**values, "spins": byte_at(0xC003)}}
    profile["scenarios"] = {"running": {"start": [{"frames": 3}]}}
    return write_runtime(folder, "walk.gb", game_boy_rom(switches_lcd), profile, changes)


def advance_runtime(folder, **changes):
    values = {
        "ticks": byte_at(0x03000000, "<u4"),
        "pad": {**byte_at(0x03000004, "<u2"), "mask": 0x3FF},
        "x": byte_at(0x02000000, "<i4"),
    }
    profile = {"core": "mgba", "system": "gba", "values": values}
    profile["scenarios"] = {"running": {"start": [{"frames": 3}]}}
    return write_runtime(folder, "walk.gba", advance_rom(), profile, changes)
