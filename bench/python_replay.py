"""The yardstick for replay: parses a trace and checks each state's hash, and runs no game."""

import hashlib
import json
import sys


def main(path: str) -> None:
    encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode
    hashed = 0
    with open(path, encoding="utf-8") as trace:
        for line in trace:
            message = json.loads(line)
            if "values" in message:
                digest = hashlib.sha256(encode(message["values"]).encode()).hexdigest()
                hashed += digest == message["state_hash"]
    print(hashed)


if __name__ == "__main__":
    main(sys.argv[1])
