// The timeline of a whole run, a field over a few steps, and states by depth.

function label(x, y, text, anchor = 'start') {
  return svg('text', { x, y, 'text-anchor': anchor }, text);
}

function marker(x, top, bottom) {
  return svg('line', { x1: x, x2: x, y1: top, y2: bottom, stroke: 'var(--bad)', 'stroke-width': 1.5 });
}

function timelineChart(overview, markedStep) {
  const [left, width, laneHeight] = [130, 980, 15];
  const height = overview.lanes.length * laneHeight;
  const xOf = (step) => left + (width * Math.min(step, overview.steps)) / overview.steps;
  const lanes = overview.lanes.map((lane, row) => {
    const most = Math.max(...lane.bins);
    const bars = lane.bins.map((count, bin) => count > 0 && svg('rect', {
      x: xOf(bin * overview.per_bin),
      y: row * laneHeight + 2,
      width: xOf((bin + 1) * overview.per_bin) - xOf(bin * overview.per_bin),
      height: laneHeight - 4,
      fill: lane.is_event ? 'var(--event)' : 'var(--faint)',
      opacity: 0.2 + (0.5 * count) / most,
    }));
    return [label(left - 8, row * laneHeight + 11, lane.name.slice(0, 20), 'end'), bars];
  });
  return svg('svg', { viewBox: `0 0 ${left + width + 4} ${height + 16}`, class: 'timeline' },
    ...lanes, markedStep !== null && marker(xOf(Math.max(0, markedStep - 0.5)), 0, height),
    label(left, height + 12, 'step 1'),
    label(left + width, height + 12, `step ${commas(overview.steps)}`, 'end'));
}

// Null if the field is never a number.
function fieldPlot({ path, actual_path: actualPath }, steps, marked) {
  const series = ['expected', 'actual'].map((side) => steps.map((step, index) => {
    const pointer = (side === 'actual' && index >= marked && actualPath) || path;
    const value = path === '/@tick' ? step[side]?.tick : valueAt(step[side]?.values, pointer);
    return value === null || typeof value === 'string' || isContainer(value) ? NaN : Number(value);
  }));
  const numbers = series.flat().filter(Number.isFinite);
  if (numbers.length === 0) return null;
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const [left, width, top, height] = [52, 300, 8, 84];
  const xOf = (index) => left + (width * index) / Math.max(1, steps.length - 1);
  const yOf = (value) => top + height * (high === low ? 0.5 : (high - value) / (high - low));
  const line = (values, color, dashes) => svg('path', {
    d: values.map((value, index) => (Number.isFinite(value)
      ? `${Number.isFinite(values[index - 1]) ? 'L' : 'M'}${xOf(index)} ${yOf(value)}h0.01` : '')).join(''),
    fill: 'none', stroke: color, 'stroke-width': 2, 'stroke-linecap': 'round', 'stroke-dasharray': dashes,
  });
  const tickAt = (step) => `tick ${show(step.expected?.tick ?? step.actual.tick ?? 0)}`;
  return el('figure', { class: 'plot' }, el('figcaption', { title: path }, el('code', {}, path)),
    svg('svg', { viewBox: `0 0 ${left + width + 6} ${top + height + 18}` },
      svg('rect', { x: left, y: top, width, height, fill: 'none', stroke: 'var(--rule)' }),
      marker(xOf(marked), top, top + height),
      line(series[0], 'var(--expected)', 'none'), line(series[1], 'var(--actual)', '4 4'),
      label(left - 4, top + 8, String(high), 'end'), label(left - 4, top + height, String(low), 'end'),
      label(left, top + height + 14, tickAt(steps[0])),
      label(left + width, top + height + 14, tickAt(steps.at(-1)), 'end')));
}

function depthChart(counts) {
  const [left, width, height] = [80, 1030, 110];
  const group = Math.ceil(counts.length / 500);
  const bars = [];
  for (let depth = 0; depth < counts.length; depth += group) {
    bars.push({ depth, count: Math.max(...counts.slice(depth, depth + group)) });
  }
  const most = Math.max(1, ...bars.map((bar) => bar.count));
  const pitch = width / bars.length;
  return svg('svg', { viewBox: `0 0 ${left + width + 4} ${height + 18}`, class: 'depths' },
    bars.map(({ depth, count }, index) => {
      const size = Math.max(1, (height * count) / most);
      return svg('rect', { x: left + index * pitch, y: height - size, width: pitch * 0.85, height: size, fill: 'var(--expected)' },
        svg('title', {}, `depth ${depth}: ${commas(count)} states`));
    }),
    label(left - 6, 10, commas(most), 'end'), label(left - 6, height, '0', 'end'),
    label(left, height + 14, 'depth 0'),
    label(left + width, height + 14, `depth ${counts.length - 1}`, 'end'));
}
