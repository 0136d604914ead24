// Building elements, and reading states. Strings only ever become text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => (child ?? false) !== false));
  return node;
}

function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function commas(number) {
  return number.toLocaleString('en-US');
}

// An integer that a JavaScript number would round.
class Wide {
  constructor(digits) { this.digits = digits; }
  valueOf() { return Number(this.digits); }
}

function parseExact(text) {
  // Every string gets a prefix, so that none can pass for a wide integer.
  const marked = text.replace(/"(?:[^"\\]|\\.)*"(:?)|-?[\d.]{16,}/g, (token, colon) => {
    if (token[0] !== '"') return `"n${token}"`;
    return colon ? token : `"s${token.slice(1)}`;
  });
  return JSON.parse(marked, (key, value) => {
    if (typeof value !== 'string') return value;
    return value[0] === 'n' ? new Wide(value.slice(1)) : value.slice(1);
  });
}

function isContainer(value) {
  return value !== null && typeof value === 'object' && !(value instanceof Wide);
}

function show(value) {
  if (value === undefined) return '(absent)';
  if (value instanceof Wide) return value.digits;
  if (!isContainer(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(show).join(',')}]`;
  return `{${Object.entries(value).map(([key, item]) => `${show(key)}:${show(item)}`).join(',')}}`;
}

function valueAt(value, pointer) {
  for (const token of String(pointer).split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (!isContainer(value) || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
  }
  return value;
}

function flatten(value, path, fields) {
  const entries = isContainer(value) ? Object.entries(value) : [];
  if (entries.length === 0 && path) fields.set(path, show(value));
  for (const [key, item] of entries) {
    flatten(item, `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`, fields);
  }
  return fields;
}

// The text of each field of a reply, by its pointer.
function fieldsOf(reply) {
  const fields = flatten(reply?.values, '', new Map());
  for (const part of ['error', 'tick', 'status', 'events', 'scene', 'legal', 'reached', 'broken']) {
    if (reply?.[part] !== undefined) fields.set(`/@${part}`, show(reply[part]));
  }
  if (reply?.state_hash) fields.set('/@hash', reply.state_hash);
  return fields;
}
