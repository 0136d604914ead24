// Lays out the report: {title, subtitle} and any of "explanation", "replays", "levels", "traversals"
// and "sections".

const MAX_PLOTS = 6;

// The body is built when first opened, so that a page of many cards stays quick.
function card(summary, isOpen, body) {
  const details = el('details', { class: 'card' }, el('summary', {}, summary));
  let isBuilt = false;
  const build = () => {
    if (!isBuilt && details.open) fill(details, {}, body());
    isBuilt ||= details.open;
  };
  details.open = isOpen;
  details.addEventListener('toggle', build);
  build();
  return details;
}

function sectionNodes(sections = []) {
  return sections.map(({ heading, lines }) => [el('h3', {}, heading), el('ul', {}, lines.map((line) => el('li', {}, line)))]);
}

function divergenceNodes(replay, names) {
  const steps = parseSteps(replay);
  const plots = replay.differences.filter((field) => field.expected !== null && field.actual !== null)
    .map((field) => fieldPlot(field, steps, replay.pinned)).filter(Boolean);
  const extra = replay.screenshot && el('figure', {},
    el('figcaption', { class: 'faint' }, 'The emulator’s screen at the divergence'),
    el('img', { src: `data:image/png;base64,${replay.screenshot}`, alt: 'Screenshot' }));
  return [
    plots.length > 0 && el('h3', {}, 'Differing fields: ', el('span', { class: 'expected' }, `— ${names.expected} `), el('span', { class: 'actual' }, `- - ${names.actual}`)),
    el('div', { class: 'plots' }, plots.slice(0, MAX_PLOTS)),
    el('h3', {}, 'Step by step'),
    stepper(steps, { marked: replay.pinned, picture: replay.picture, names, extra }),
  ];
}

function differenceTable({ differences, field_count: count }, names) {
  const cells = (field) => [differenceName(field), field.expected ?? '(absent)', field.actual ?? '(absent)', field.previous ?? ''];
  return el('div', { class: 'scroll differences' }, table(
    ['Field', names.expected, names.actual, 'Step before'].map((name) => el('th', {}, name)),
    [differences.map((field) => el('tr', {}, cells(field).map((text) => el('td', {}, text)))),
      count > differences.length && el('tr', {}, el('td', { colspan: 4 }, `and ${commas(count - differences.length)} more`))],
  ));
}

function replayCard(replay, isOpen, names) {
  const summary = [el('code', {}, replay.title), el('span', { class: `verdict ${replay.verdict}` }, replay.headline),
    replay.ignored.length > 0 && el('span', { class: 'verdict unverified' }, `left out: ${replay.ignored.join(', ')}`)];
  const diverged = (replay.pinned ?? null) !== null;
  const after = diverged ? replay.steps.slice(replay.pinned + 1).filter((step) => 'command' in step).length : 0;
  return card(summary, isOpen, () => [
    replay.reproduce ? el('p', { class: 'faint' }, 'Reproduce: ', el('code', {}, replay.reproduce)) : null,
    replay.explain ? el('p', { class: 'faint' }, 'Find the cause: ', el('code', {}, replay.explain)) : null,
    replay.notes.map((note) => el('p', {}, note)),
    replay.differences.length > 0 && differenceTable(replay, names),
    replay.overview?.steps > 0 && [el('h3', {}, 'Timeline of commands and events'),
      timelineChart(replay.overview, diverged ? replay.overview.steps - after : null)],
    diverged && divergenceNodes(replay, names),
  ]);
}

function explanationCard({ origin, findings, writes, suspects }) {
  const sourceLine = (suspect) => ({ line, text }) => el('div', { class: line === suspect.line ? 'differs' : '' }, `${String(line).padStart(5)}  ${text}`);
  return el('div', { class: 'card explanation' },
    findings.map((finding) => el('p', {}, finding)),
    el('p', {}, el('b', {}, 'Origin: '), origin),
    suspects.length > 0 && el('h3', {}, 'Suspects'),
    el('ol', {}, suspects.map((suspect) => el('li', {}, el('code', {}, suspect.place), `: ${suspect.why}`,
      suspect.source.length > 0 && el('pre', {}, suspect.source.map(sourceLine(suspect)))))),
    writes.length > 0 && [el('h3', {}, 'Writes, with the first that differs marked'), el('div', { class: 'scroll writes' }, table(
      ['Side', 'Tick', 'Field', 'Old', 'New', 'Written by'].map((name) => el('th', {}, name)),
      writes.map(({ cells, differs }) => el('tr', { class: differs ? 'differs' : '' }, cells.map((text) => el('td', {}, text)))),
    ))]);
}

function witnessNodes(part) {
  const place = el('div');
  const menu = el('select', { 'aria-label': 'Witness', onchange: () => choose() },
    part.witnesses.map((witness) => el('option', {}, `${witness.name} (${commas(witness.length)} commands)`)));
  function choose() {
    const witness = part.witnesses[menu.selectedIndex];
    const steps = parseSteps(witness);
    place.replaceChildren(
      witness.skipped > 0 ? el('p', { class: 'faint' }, `The first ${commas(witness.skipped)} states are left out to keep the page small; the witness trace has them all.`) : '',
      stepper(steps, { marked: null, picture: part.picture, names: { actual: 'Value' }, extra: pathFigure(part, steps) }),
    );
  }
  choose();
  return [el('h3', {}, 'Witnesses'), menu, place];
}

function traversalCard(part, isOpen) {
  return card(el('b', {}, part.title), isOpen, () => [
    el('div', { class: 'figures' }, part.figures.map(([name, figure]) => el('div', {}, el('span', { class: 'faint' }, name), el('b', {}, figure)))),
    sectionNodes(part.sections),
    part.states_by_depth.length > 0 && [el('h3', {}, 'States by depth'), depthChart(part.states_by_depth)],
    part.witnesses.length > 0 && witnessNodes(part),
  ]);
}

function showReport(report) {
  const names = { expected: report.expected_name, actual: report.actual_name };
  const replays = report.replays ?? [];
  document.title = `Lockstep: ${report.title}: ${report.subtitle}`;
  fill(document.querySelector('main'), {}, [
    el('h1', {}, report.title, el('small', {}, report.subtitle)),
    report.explanation && explanationCard(report.explanation),
    report.groups?.length > 0 && el('div', { class: 'card' }, sectionNodes([{ heading: 'The field that diverges first', lines: report.groups }])),
    replays.map((replay, index) => replayCard(replay, index === 0, names)),
    report.not_listed > 0 && el('p', { class: 'faint' }, `${commas(report.not_listed)} more traces are not listed here; --json and --junit have them all.`),
    report.levels ? levelTable(report) : null,
    (report.traversals ?? []).map((part, index) => traversalCard(part, index === 0)),
    report.sections?.length > 0 && el('div', { class: 'card' }, sectionNodes(report.sections)),
  ]);
}

showReport(JSON.parse(document.getElementById('data').textContent));
