// Draws in software with a parallel projection, so that the page also works without WebGL.
"use strict";

const BACKGROUND = [58, 66, 80];
const EDGE_COLOR = [1, 1, 1, 1];
const element = (id) => document.getElementById(id);
const canvas = element("view");
const context = canvas.getContext("2d");
const meshes = JSON.parse(element("meshes").textContent);
const camera = {};
let mesh, primitives, picture, depths, drawRequested;

function fitCamera() {
  const places = primitives.flatMap((item) => item.indices.map((index) => mesh.vertices[index]));
  const low = [Infinity, Infinity, Infinity], high = low.map((bound) => -bound);
  for (const {position} of places.length ? places : [...mesh.markers, {position: [0, 0, 0]}]) {
    position.forEach((value, axis) => {
      low[axis] = Math.min(low[axis], value);
      high[axis] = Math.max(high[axis], value);
    });
  }
  camera.centre = low.map((bound, axis) => (bound + high[axis]) / 2);
  camera.size = Math.hypot(...low.map((bound, axis) => high[axis] - bound)) || 1;
  Object.assign(camera, {yaw: -0.6, pitch: 0.45, zoom: 1});
}

// The camera's right, up and backward directions.
function axes() {
  const sinYaw = Math.sin(camera.yaw), cosYaw = Math.cos(camera.yaw);
  const sinPitch = Math.sin(camera.pitch), cosPitch = Math.cos(camera.pitch);
  return [[cosYaw, 0, sinYaw],
          [sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
          [-sinYaw * cosPitch, sinPitch, cosYaw * cosPitch]];
}

const pixelsPerUnit = () => camera.zoom * Math.min(canvas.width, canvas.height) / camera.size;

// Adds x and y in pixels, and z, which grows toward the viewer.
function project(places) {
  const scale = pixelsPerUnit(), directions = axes();
  return places.map((place) => {
    const [x, y, z] = directions.map((direction) => scale * direction.reduce(
        (sum, part, axis) => sum + part * (place.position[axis] - camera.centre[axis]), 0));
    return {...place, x: canvas.width / 2 + x, y: canvas.height / 2 - y, z};
  });
}

function texelIndex(coordinate, size, wrap) {
  const index = Math.floor(coordinate * size);
  if (wrap === "clamp") return Math.max(0, Math.min(size - 1, index));
  const period = wrap === "mirror" ? 2 * size : size;
  const folded = (index % period + period) % period;
  return folded < size ? folded : period - 1 - folded;
}

function multiplyByTexel(color, layer, u, v) {
  const {width, height, pixels} = mesh.textures[layer.texture];
  const at = 4 * (texelIndex(v, height, layer.wrap[1]) * width + texelIndex(u, width, layer.wrap[0]));
  for (let channel = 0; channel < 4; channel++) color[channel] *= pixels[at + channel] / 255;
}

function plot(at, z, color, mode) {
  if (mode === "cutout" && color[3] < 0.5) return;
  const alpha = mode === "blend" ? color[3] : 1, pixels = picture.data;
  for (let channel = 0; channel < 3; channel++) {
    pixels[4 * at + channel] += (255 * color[channel] - pixels[4 * at + channel]) * alpha;
  }
  if (alpha === 1) depths[at] = z;
}

// The first and last pixel centre between the bounds that lies on the canvas.
const span = (bounds, size) => [Math.max(0, Math.ceil(Math.min(...bounds) - 0.5)),
                                Math.min(size - 1, Math.floor(Math.max(...bounds) - 0.5))];

function drawTriangle([a, b, c], material, showsBack, shaded) {
  const [ab, ac] = [b, c].map((end) => ({x: end.x - a.x, y: end.y - a.y, z: end.z - a.z}));
  const area = ab.x * ac.y - ab.y * ac.x;
  if (area === 0 || (area > 0 && !showsBack)) return;
  const slant = Math.hypot(ab.y * ac.z - ab.z * ac.y, ab.z * ac.x - ab.x * ac.z, area);
  const light = shaded ? 0.45 + 0.55 * Math.abs(area) / slant : 1;
  const tint = material.color.map((value, channel) => (channel < 3 ? light : 1) * value / 255);
  const width = canvas.width, color = new Float64Array(4), layers = material.layers;
  const [left, right] = span([a.x, b.x, c.x], width), [top, bottom] = span([a.y, b.y, c.y], canvas.height);
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const dx = x + 0.5 - a.x, dy = y + 0.5 - a.y;
      const wb = (dx * ac.y - dy * ac.x) / area, wc = (ab.x * dy - ab.y * dx) / area, wa = 1 - wb - wc;
      const z = a.z + wb * ab.z + wc * ac.z;
      // The margin lets the later of two faces in one plane win.
      if (wa < 0 || wb < 0 || wc < 0 || z < depths[y * width + x] - 0.01) continue;
      for (let i = 0; i < 4; i++) color[i] = tint[i] * (wa * a.color[i] + wb * b.color[i] + wc * c.color[i]);
      for (let i = 0; i < 2 * layers.length; i += 2) {
        const alpha = color[3];
        multiplyByTexel(color, layers[i / 2], wa * a.uv[i] + wb * b.uv[i] + wc * c.uv[i],
                        wa * a.uv[i + 1] + wb * b.uv[i + 1] + wc * c.uv[i + 1]);
        if (i > 0) color[3] = alpha;
      }
      plot(y * width + x, z, color, material.alpha);
    }
  }
}

function drawDot({x, y, z}, radius, color) {
  const [left, right] = span([x - radius, x + radius], canvas.width);
  const [top, bottom] = span([y - radius, y + radius], canvas.height);
  for (let row = top; row <= bottom; row++) {
    for (let at = row * canvas.width + left; at <= row * canvas.width + right; at++) {
      if (z + 4 >= depths[at]) plot(at, z, color, "opaque");
    }
  }
}

function drawLine(from, to, radius, color) {
  const axis = Math.abs(to.x - from.x) > Math.abs(to.y - from.y) ? "x" : "y";
  const [first, last] = span([from[axis], to[axis]], axis === "x" ? canvas.width : canvas.height);
  for (let at = first; at <= last; at++) {
    const part = (at + 0.5 - from[axis]) / (to[axis] - from[axis]) || 0;
    const between = (key) => from[key] + (to[key] - from[key]) * part;
    drawDot({x: between("x"), y: between("y"), z: between("z")}, radius, color);
  }
}

function trianglesOf(primitive, vertices) {
  return Array.from({length: primitive.indices.length / 3},
      (_, at) => primitive.indices.slice(3 * at, 3 * at + 3).map((index) => vertices[index]));
}

function drawFaces(vertices) {
  const faces = primitives.filter((item) => item.shape === "face").flatMap((item) =>
    trianglesOf(item, vertices).map((corners) => ({
      corners, material: mesh.materials[item.material],
      showsBack: item.twoSided && !element("cull").checked,
    })));
  const order = ({corners: [a, b, c], material}) =>
    material.alpha === "blend" ? a.z + b.z + c.z : -Number.MAX_VALUE;
  faces.sort((first, second) => order(first) - order(second));
  const shaded = element("shade").checked;
  for (const face of faces) drawTriangle(face.corners, face.material, face.showsBack, shaded);
  for (const {corners} of element("edges").checked ? faces : []) {
    corners.forEach((corner, at) => drawLine(corner, corners[(at + 1) % 3], 0.5, EDGE_COLOR));
  }
}

function draw() {
  drawRequested = false;
  canvas.width = Math.max(1, canvas.clientWidth);
  canvas.height = Math.max(1, canvas.clientHeight);
  context.fillStyle = `rgb(${BACKGROUND})`;
  context.fillRect(0, 0, canvas.width, canvas.height);
  picture = context.getImageData(0, 0, canvas.width, canvas.height);
  depths = new Float64Array(canvas.width * canvas.height).fill(-Infinity);
  const vertices = project(mesh.vertices);
  drawFaces(vertices);
  for (const {shape, material, indices} of primitives) {
    const ends = indices.map((index) => vertices[index]), {color} = mesh.materials[material];
    if (shape === "line") drawLine(ends[0], ends[1], 1, color);
    if (shape === "points") ends.forEach((point) => drawDot(point, 2, color));
  }
  context.putImageData(picture, 0, 0);
  context.fillStyle = "#ffd75e";
  for (const {name, x, y} of element("markers").checked ? project(mesh.markers) : []) {
    context.fillRect(x - 2, y - 2, 4, 4);
    context.fillText(name, x + 6, y + 3);
  }
}

function requestDraw() {
  if (!drawRequested) requestAnimationFrame(draw);
  drawRequested = true;
}

function move(dx, dy, pans) {
  if (pans) {
    const [right, up] = axes(), scale = pixelsPerUnit();
    camera.centre = camera.centre.map((value, axis) => value + (up[axis] * dy - right[axis] * dx) / scale);
  } else {
    camera.yaw += dx / 150;
    camera.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, camera.pitch + dy / 150));
  }
  requestDraw();
}

function zoom(factor) {
  camera.zoom = Math.max(0.02, Math.min(2000, camera.zoom * factor));
  requestDraw();
}

function showPart() {
  const chosen = element("part").selectedIndex;
  primitives = (chosen > 0 ? [mesh.parts[chosen - 1]] : mesh.parts).flatMap((part) => part.primitives);
  element("counts").textContent = [["face", 3, "triangle"], ["line", 2, "line"], ["points", 1, "point"]]
      .map(([shape, corners, noun]) => {
        const count = primitives.reduce(
            (sum, item) => sum + (item.shape === shape ? item.indices.length / corners : 0), 0);
        return count || shape === "face" ? `${count} ${noun}${count === 1 ? "" : "s"}` : "";
      }).filter(Boolean).join(", ");
  fitCamera();
  draw();
}

function showMesh() {
  mesh = meshes[element("mesh").selectedIndex];
  document.title = element("name").textContent = mesh.name;
  element("provenance").textContent = mesh.provenance.join("; ");
  element("part").replaceChildren(new Option("All parts"), ...mesh.parts.map(({name}) => new Option(name)));
  element("part").hidden = mesh.parts.length < 2;
  element("markers").parentElement.hidden = mesh.markers.length === 0;
  element("shade").checked = !mesh.hasVertexColors;
  showPart();
}

const pointers = new Map();
canvas.onpointerdown = (event) => pointers.set(event.pointerId, event);
window.onpointerup = window.onpointercancel = (event) => pointers.delete(event.pointerId);
window.onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  const reach = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
  if (other) zoom(reach(event) / reach(before));
  move((event.clientX - before.clientX) / pointers.size, (event.clientY - before.clientY) / pointers.size,
       other || event.shiftKey || event.buttons > 1);
};
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)));
};
canvas.onkeydown = (event) => {
  const step = {ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20]}[event.key];
  const factor = {"+": 1.25, "=": 1.25, "-": 0.8}[event.key];
  if (step) move(...step, event.shiftKey);
  if (factor) zoom(factor);
};
element("mesh").onchange = showMesh;
element("part").onchange = element("reset").onclick = showPart;
for (const id of ["shade", "cull", "edges", "markers"]) element(id).onchange = requestDraw;
window.onresize = requestDraw;

for (const texture of meshes.flatMap(({textures}) => textures)) {
  texture.pixels = Uint8Array.from(atob(texture.pixels), (byte) => byte.charCodeAt(0));
}
element("mesh").append(...meshes.map(({name}) => new Option(name)));
element("mesh").hidden = meshes.length < 2;
showMesh();
canvas.focus();
