// A traversal's levels: the table of many, and the paths of witnesses on one.

function levelTable(report) {
  const href = (path) => `./${path.split('/').map(encodeURIComponent).join('/')}`;
  const link = (path, text) => (path ? el('a', { href: href(path) }, text) : null);
  const verdicts = { won: 'match', 'proved unwinnable': 'diverged', failed: 'error' };
  const rows = report.levels.map((row) => el('tr', {},
    el('td', {}, link(row.page, row.level) ?? row.level),
    el('td', {}, el('span', { class: `verdict ${verdicts[row.outcome] ?? 'unverified'}` }, row.outcome)),
    el('td', {}, row.detail), el('td', {}, commas(row.states)), el('td', {}, row.softlocks),
    el('td', {}, link(row.win, 'win'), ' ', link(row.softlock, 'softlock'))));
  const head = ['Level', 'Outcome', '', 'States', 'Softlocks', 'Witnesses'];
  return el('div', { class: 'card' }, el('h3', {}, report.totals), table(head.map((name) => el('th', {}, name)), rows));
}

// Where each shape of the picture is on each step, for those that are there throughout and move.
function tracksOf(picture, steps) {
  const states = steps.map((step) => step.actual.values).filter(Boolean);
  const tracks = [];
  for (const layer of picture.layers ?? []) {
    if (!['circle', 'rect'].includes(layer.shape) || !isContainer(layer.y)) continue;
    for (const key of layer.each ? Object.keys(valueAt(states[0], layer.each) ?? {}) : [null]) {
      const points = states.map((values) => {
        const scope = key === null ? values : valueAt(values, layer.each)?.[key];
        const middle = (at, size) => pictureValue(layer[at], scope) + (layer.shape === 'rect' ? pictureValue(layer[size], scope, 1) / 2 : 0);
        return [middle('x', 'width'), middle('y', 'height')];
      });
      const lastMove = points.findLastIndex((point, at) => at > 0 && String(point) !== String(points[at - 1]));
      if (points.flat().every(Number.isFinite)) tracks.push({ layer, points, lastMove });
    }
  }
  return tracks;
}

// The player is taken to be the topmost shape that is not one of a list, or else of the topmost list.
function playerTracks(picture, steps) {
  const tracks = tracksOf(picture, steps);
  const top = tracks.findLast((track) => !track.layer.each) ?? tracks.at(-1);
  return tracks.filter((track) => track.layer === top.layer);
}

// The level as the witness finds it, with the player's path and a cross at each point of no return.
function pathFigure(part, steps) {
  if (!part.picture || !steps[0]?.actual.values) return null;
  const canvas = drawPicture(part.picture, steps[0].actual.values);
  const pen = canvas.getContext('2d');
  const unit = Math.max(part.picture.width, part.picture.height) / 300;
  const stroke = (points, color, width) => {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: color, lineWidth: width * unit, lineJoin: 'round' });
    pen.stroke();
  };
  const paths = playerTracks(part.picture, steps).filter((track) => track.lastMove > 0);
  for (const { points } of paths) stroke(points, '#00b7ffb0', 1.2);
  const crossings = part.witnesses.filter((witness) => witness.name.startsWith('softlock:')).flatMap((witness) => {
    const tracks = playerTracks(part.picture, parseSteps(witness));
    return tracks.sort((a, b) => b.lastMove - a.lastMove).slice(0, 1).map((track) => track.points.at(-1));
  });
  for (const [x, y] of crossings) {
    for (const slope of [4 * unit, -4 * unit]) stroke([[x - 4 * unit, y - slope], [x + 4 * unit, y + slope]], '#ff1f1f', 1.5);
  }
  return el('figure', { 'data-paths': paths.length, 'data-crossings': JSON.stringify(crossings) },
    el('figcaption', { class: 'faint' }, crossings.length > 0 ? 'The path, and a cross at each point of no return' : 'The path'), canvas);
}
