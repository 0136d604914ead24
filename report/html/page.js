// Lays out the report: {title, subtitle} and any of "replays", "traversals" and "sections".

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
  const plots = replay.fields.slice(0, 4 * MAX_PLOTS).map((path) => fieldPlot(path, steps, replay.pinned)).filter(Boolean);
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

function replayCard(replay, isOpen, names) {
  const summary = [el('code', {}, replay.title), el('span', { class: `verdict ${replay.verdict}` }, replay.headline),
    replay.ignored.length > 0 && el('span', { class: 'verdict unverified' }, `left out: ${replay.ignored.join(', ')}`)];
  const diverged = replay.pinned !== null;
  const after = diverged ? replay.steps.slice(replay.pinned + 1).filter((step) => 'command' in step).length : 0;
  return card(summary, isOpen, () => [
    replay.reproduce ? el('p', { class: 'faint' }, 'Reproduce: ', el('code', {}, replay.reproduce)) : null,
    replay.notes.map((note) => el('p', {}, note)),
    replay.overview.steps > 0 && [el('h3', {}, 'Timeline of commands and events'),
      timelineChart(replay.overview, diverged ? replay.overview.steps - after : null)],
    diverged && divergenceNodes(replay, names),
  ]);
}

function witnessNodes(part) {
  const place = el('div');
  const menu = el('select', { 'aria-label': 'Witness', onchange: () => choose() },
    part.witnesses.map((witness) => el('option', {}, `${witness.name} (${commas(witness.length)} commands)`)));
  function choose() {
    const witness = part.witnesses[menu.selectedIndex];
    place.replaceChildren(
      witness.skipped > 0 ? el('p', { class: 'faint' }, `The first ${commas(witness.skipped)} states are left out to keep the page small; the witness trace has them all.`) : '',
      stepper(parseSteps(witness), { marked: null, picture: part.picture, names: { actual: 'Value' }, extra: null }),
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
  const replays = (report.replays ?? []).sort((a, b) => (a.verdict === 'match') - (b.verdict === 'match'));
  document.title = `Lockstep: ${report.title}: ${report.subtitle}`;
  fill(document.querySelector('main'), {}, [
    el('h1', {}, report.title, el('small', {}, report.subtitle)),
    replays.map((replay, index) => replayCard(replay, index === 0, names)),
    (report.traversals ?? []).map((part, index) => traversalCard(part, index === 0)),
    report.sections?.length > 0 && el('div', { class: 'card' }, sectionNodes(report.sections)),
  ]);
}

showReport(JSON.parse(document.getElementById('data').textContent));
