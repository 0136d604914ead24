// Draws a state from the "picture" that its game declares.

function pictureValue(spec, scope, fallback = 0) {
  if (spec === undefined) return fallback;
  if (!isContainer(spec)) return spec;
  const value = valueAt(scope, spec.path);
  if (spec.map) return Object.hasOwn(spec.map, String(value)) ? spec.map[value] : undefined;
  if (typeof value === 'string' || value === undefined) return value;
  const scaled = (value * (spec.multiply ?? 1)) / (spec.divide ?? 1) + (spec.add ?? 0);
  return spec.modulo ? ((scaled % spec.modulo) + spec.modulo) % spec.modulo : scaled;
}

function holds(when, scope) {
  if (!when) return true;
  const value = valueAt(scope, when.path);
  const same = (other) => show(other) === show(value);
  if ('equals' in when) return same(when.equals);
  if ('not' in when) return !same(when.not);
  if ('in' in when) return when.in.some(same);
  if ('bit' in when) {
    return Array.isArray(value) ? value.includes(when.bit) : Math.floor(value / 2 ** when.bit) % 2 === 1;
  }
  return Boolean(value);
}

function drawTiles(pen, layer, scope, get) {
  const [left, top, cell] = [get('x'), get('y'), get('cell', 1)];
  const rows = Array.isArray(layer.tiles) ? layer.tiles : valueAt(scope, layer.tiles.path) ?? [];
  rows.forEach((row, y) => [...row].forEach((tile, x) => {
    if (!Object.hasOwn(layer.colors ?? {}, tile)) return;
    pen.fillStyle = layer.colors[tile];
    pen.fillRect(left + x * cell, top + y * cell, cell, cell);
  }));
}

function drawShape(pen, shape, get) {
  const [x, y, color] = [get('x'), get('y'), get('color', '#888')];
  if (color === undefined) return;
  pen.fillStyle = pen.strokeStyle = color;
  pen.beginPath();
  if (shape === 'rect') {
    pen.fillRect(x, y, get('width', 1), get('height', 1));
  } else if (shape === 'circle') {
    pen.arc(x, y, Math.abs(get('radius', 1)), 0, 2 * Math.PI);
    pen.fill();
  } else if (shape === 'line') {
    const [turn, length] = [(get('angle') * Math.PI) / 180, get('length', 1)];
    pen.lineWidth = get('width', 1);
    pen.moveTo(x, y);
    pen.lineTo(x + length * Math.sin(turn), y - length * Math.cos(turn));
    pen.stroke();
  } else if (shape === 'text') {
    pen.font = `${get('height', 10)}px sans-serif`;
    pen.fillText(String(get('text', '')), x, y);
  }
}

function drawPicture(picture, values) {
  const longest = Math.max(picture.width, picture.height);
  const scale = longest > 1024 ? 1024 / longest : Math.floor(1024 / longest);
  const canvas = el('canvas', { width: picture.width * scale, height: picture.height * scale });
  const pen = canvas.getContext('2d');
  pen.scale(scale, scale);
  pen.fillStyle = picture.background ?? '#000';
  pen.fillRect(0, 0, picture.width, picture.height);
  for (const layer of picture.layers ?? []) {
    const scopes = layer.each ? Object.values(valueAt(values, layer.each) ?? {}) : [values];
    for (const scope of scopes.filter((item) => item !== null && holds(layer.when, item))) {
      const get = (name, fallback) => pictureValue(layer[name], scope, fallback);
      if (layer.tiles) drawTiles(pen, layer, scope, get);
      else drawShape(pen, layer.shape, get);
    }
  }
  return canvas;
}
