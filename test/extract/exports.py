"""Reads exported meshes, by itself and through Assimp."""

import json
import re
import struct
import subprocess
from collections import Counter


class Obj:
    def __init__(self, path):
        self.lines = path.read_text().splitlines()
        self.vertices = [tuple(map(float, words[:3])) for words in self.records("v")]
        self.faces = [[int(word.split("/")[0]) - 1 for word in f] for f in self.records("f")]
        self.comments = "\n".join(line for line in self.lines if line.startswith("#"))

    def records(self, keyword):
        return [line.split()[1:] for line in self.lines if line.startswith(keyword + " ")]

    def corners(self, face):
        return [self.vertices[index] for index in face]

    def is_closed(self):
        """Whether every edge is used once in each direction."""
        edges = Counter(edge for f in self.faces for edge in zip(f, f[1:] + f[:1]))
        return bool(edges) and all(n == 1 and edges[b, a] == 1 for (a, b), n in edges.items())

    def volume(self):
        """By the divergence theorem: positive if the faces point outward."""
        return sum(
            dot(first, cross(b, c)) / 6
            for first, *rest in map(self.corners, self.faces) for b, c in zip(rest, rest[1:])
        )


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        assert struct.unpack_from("<4sII", data) == (b"glTF", 2, len(data))
        size, kind = struct.unpack_from("<I4s", data, 12)
        assert kind == b"JSON" and size % 4 == 0 and len(data) % 4 == 0
        self.json = json.loads(data[20:20 + size])
        self.binary = data[28 + size:]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.binary[view["byteOffset"]:][:view["byteLength"]]

    def values(self, index):
        accessor = self.json["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        code = {5125: "I", 5126: "f"}[accessor["componentType"]]
        return list(struct.iter_unpack(f"<{width}{code}", self.view(accessor["bufferView"])))


def cross(a, b):
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def normal(corners):
    a, b, c = corners
    return cross([q - p for p, q in zip(a, b)], [q - p for p, q in zip(a, c)])


def assimp_faces(path):
    """How many polygons, lines and points Assimp loads, with no processing of its own."""
    result = subprocess.run(["assimp", "info", path, "--raw"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return int(re.search(r"^Faces: +(\d+)", result.stdout, re.MULTILINE)[1])
