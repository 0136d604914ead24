// Walks through a run step by step: its commands, a picture of each side, and the state's fields.

const MAX_FIELD_ROWS = 400;
const NEARBY_COMMANDS = 100;

function parseSteps(run) {
  return run.steps.map((step) => ({
    ...step,
    expected: step.expected && parseExact(step.expected),
    actual: parseExact(step.actual),
  }));
}

function commandText(step) {
  return step.command === undefined ? '(no command)' : `${step.command} ${step.args}`;
}

function table(head, rows) {
  return el('table', {}, el('tr', {}, head), rows);
}

function differenceName({ path, actual_path: actualPath, expected, actual }) {
  if (/\/\d+$/.test(path) && (expected === null || actual === null)) {
    return `${path} (${actual === null ? 'removed' : 'inserted'})`;
  }
  return actualPath ? `${path} (actual ${actualPath})` : path;
}

// Where lists were aligned, the actual side is shown as the expected one but for what differs.
function alignedFields(step) {
  const expected = fieldsOf(step.expected);
  const actual = fieldsOf({ ...step.actual, values: step.expected.values });
  for (const difference of step.differences) {
    for (const path of difference.expected === null ? [] : expected.keys()) {
      if (`${path}/`.startsWith(`${difference.path}/`)) [expected, actual].forEach((side) => side.delete(path));
    }
  }
  for (const difference of step.differences) {
    if (difference.expected !== null) expected.set(differenceName(difference), difference.expected);
    if (difference.actual !== null) actual.set(differenceName(difference), difference.actual);
  }
  return [expected, actual];
}

function fieldTable(step, before, names) {
  const [expected, actual] = step.differences ? alignedFields(step) : [step.expected && fieldsOf(step.expected), fieldsOf(step.actual)];
  const previous = fieldsOf(before?.expected?.values ? before.expected : before?.actual);
  const hasValues = step.expected?.values && step.actual.values;
  const rows = [...new Set([...(expected?.keys() ?? []), ...actual.keys()])].map((path) => {
    const compared = expected && (path.startsWith('/@') ? expected.has(path) : hasValues);
    const differs = compared && expected.get(path) !== actual.get(path);
    const changed = before && !path.startsWith('/@') && previous.get(path) !== actual.get(path);
    return { path, rank: differs ? 0 : changed ? 1 : 2 };
  }).sort((a, b) => a.rank - b.rank);
  const cell = (text, absent) => el('td', { title: text ?? '' }, clip(text ?? absent));
  const clip = (text) => (/^[0-9a-f]{64}$/.test(text) ? `${text.slice(0, 12)}…` : text.slice(0, 2000));
  return table(
    [el('th', {}, 'Field'), expected ? el('th', { class: 'expected' }, names.expected) : null,
      el('th', { class: expected ? 'actual' : '' }, names.actual), el('th', {}, 'Step before')],
    [rows.slice(0, MAX_FIELD_ROWS).map(({ path, rank }) => el('tr', { class: ['differs', 'changed', ''][rank] },
      el('td', {}, path), expected ? cell(expected.get(path), '(absent)') : null,
      cell(actual.get(path), '(absent)'), cell(previous.get(path), ''))),
    rows.length > MAX_FIELD_ROWS && el('tr', {}, el('td', { colspan: 4 }, `and ${commas(rows.length - MAX_FIELD_ROWS)} more`))].flat(),
  );
}

function commandTable(steps, current, marked, go) {
  const first = Math.max(0, current - NEARBY_COMMANDS);
  const rows = steps.slice(first, current + NEARBY_COMMANDS).map((step, offset) => {
    const index = first + offset;
    const reply = step.expected ?? step.actual;
    const kinds = ['pick', index === current && 'current', index === marked && 'differs'];
    return el('tr', { class: kinds.filter(Boolean).join(' '), onclick: () => go(index) },
      el('td', {}, String(step.sequence)), el('td', {}, reply.error ?? show(reply.tick)),
      el('td', {}, commandText(step)),
      el('td', {}, (reply.events ?? []).map((event) => String(event?.type ?? show(event))).join(', ')));
  });
  return table(['#', 'Tick', 'Command', 'Events'].map((name) => el('th', {}, name)), rows);
}

function pictureFigures(step, picture, names) {
  return ['expected', 'actual'].filter((side) => picture && step[side]?.values).map((side) => el(
    'figure', {}, el('figcaption', { class: step.expected ? side : 'faint' }, names[side]),
    drawPicture(picture, step[side].values),
  ));
}

// `marked` is the index of the divergence, or null. `extra` is one more figure, or null.
function stepper(steps, { marked, picture, names, extra }) {
  const slider = el('input', { type: 'range', min: 0, max: steps.length - 1, 'aria-label': 'Step', oninput: () => go(Number(slider.value)) });
  const caption = el('p', { class: 'command' });
  const pictures = el('div', { class: 'pictures' });
  const [commands, fields] = [el('div', { class: 'scroll' }), el('div', { class: 'scroll fields' })];
  function go(wanted) {
    const index = Math.max(0, Math.min(steps.length - 1, wanted));
    const step = steps[index];
    slider.value = index;
    caption.textContent = `#${step.sequence}  ${commandText(step)}${index === marked ? '  ← first divergence' : ''}`;
    pictures.replaceChildren(...pictureFigures(step, picture, names), ...(extra ? [extra] : []));
    fields.replaceChildren(fieldTable(step, steps[index - 1], names));
    commands.replaceChildren(commandTable(steps, index, marked, go));
    queueMicrotask(() => { commands.scrollTop = commands.querySelector('.current').offsetTop - 120; });
  }
  const button = (text, target) => el('button', { onclick: () => go(target()) }, text);
  go(marked ?? steps.length - 1);
  return el('div', { class: 'stepper' },
    el('div', { class: 'controls' },
      button('Previous', () => Number(slider.value) - 1), button('Next', () => Number(slider.value) + 1),
      marked !== null && button('Divergence', () => marked), slider),
    caption, pictures,
    el('div', { class: 'columns' },
      el('div', {}, el('h3', {}, 'State'), fields), el('div', {}, el('h3', {}, 'Commands and events'), commands)));
}
