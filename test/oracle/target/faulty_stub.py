"""Stands before a real gdbserver, and takes away one thing that some other stub lacks."""

import os
import re
import subprocess
import sys
import threading

PACKET = re.compile(rb"\$([^#]*)#..|[+-]", re.DOTALL)
SMALL_BUFFER = 0x200
fault, *command = sys.argv[1:]
stub = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def relay(source, sink, change, most_bytes=None):
    pending = b""
    while chunk := os.read(source, 1 << 16):
        if most_bytes and len(chunk) > most_bytes and chunk.count(b"$") > 1:
            os._exit(1)
        pending += chunk
        while found := PACKET.match(pending):
            pending = pending[found.end():]
            body = found[1] and change(found[1])
            os.write(sink, found[0] if body is None else b"$%s#%02x" % (body, sum(body) % 256))
    os._exit(0)


def change_request(body):
    is_lacking = fault.startswith("no-") and body.startswith(fault[3:].encode())
    return b"vUnknown" if is_lacking else body


def change_reply(body):
    if fault == "small-buffer":
        return re.sub(rb"PacketSize=\w+", b"PacketSize=%x" % SMALL_BUFFER, body)
    return re.sub(rb"[sh]wbreak[+:];", b"", body) if fault == "unnamed-stops" else body


threading.Thread(target=relay, args=(stub.stdout.fileno(), 1, change_reply), daemon=True).start()
relay(0, stub.stdin.fileno(), change_request, SMALL_BUFFER if fault == "small-buffer" else None)
