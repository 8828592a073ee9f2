
// Drawing, and the controls.
const ROW = 19;
const NARROWEST = 0.4;
const [scroller, canvas, tip, searchBox, extent] =
    ['main', 'canvas', '#tip', '#search', '#extent'].map(selector => document.querySelector(selector));
const pen = canvas.getContext('2d');
const view = {root: treeOf(false), focus: null, hovered: null, dark: false, rows: []};
view.focus = view.root;

const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;

function amount(value) {
  const steps = {nanoseconds: [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']], bytes: [[1e9, 'GB'], [1e6, 'MB']]};
  const [size, unit] = steps[data.unit]?.find?.(([step]) => value >= step) ?? [1, data.unit];
  return `${(value / size).toLocaleString('en', {maximumFractionDigits: size > 1 ? 2 : 0})} ${unit}`;
}

function colourOf({frame, total, before}) {
  const hsl = (hue, saturation, light, dark) =>
    `hsl(${hue} ${view.dark ? saturation * 0.9 : saturation}% ${view.dark ? dark : light}%)`;
  if (frame.matches) return hsl(295, 85, 76, 72);
  if (searchBox.value) return hsl(frame.hue, 12, 88, 46);
  if (isComparison) {
    const change = (total - before) / Math.max(total, before);
    const strength = Math.min(1, 2.5 * Math.abs(change));
    return hsl(change > 0 ? 4 : 214, 85 * strength, 88 - 22 * strength, 68 - 6 * strength);
  }
  if (frame.kind === 'thread') return hsl(frame.hue, 15, 82, 66);
  const saturation = frame.kind === 'jit' ? 48 : 85;
  return frame.inlined ? hsl(frame.hue, saturation, 84, 79) : hsl(frame.hue, saturation, 66, 59);
}

// Fills view.rows with the boxes that are wide enough to see.
function layOut() {
  const width = extent.clientWidth;
  view.rows = [];
  for (let box = view.focus.parent; box; box = box.parent) view.rows[box.depth] = [{box, x: 0, width}];
  for (let row = [{box: view.focus, x: 0, width}]; row.length > 0;) {
    view.rows.push(row);
    row = row.flatMap(({box, x}) => childrenOf(box).flatMap(child => {
      const place = {box: child, x, width: width * child.total / view.focus.total};
      x += place.width;
      return place.width >= NARROWEST ? [place] : [];
    }));
  }
  extent.style.height = `${Math.max(view.rows.length * ROW + 10, scroller.clientHeight)}px`;
  document.getElementById('reset').disabled = view.focus === view.root;
  draw();
}

function drawBox({box, x, width}, y, letter) {
  pen.globalAlpha = box.depth < view.focus.depth ? 0.55 : 1;
  pen.fillStyle = colourOf(box);
  pen.beginPath();
  pen.roundRect(x, y, width > 2 ? width - 1 : width, ROW - 1, width > 6 ? 3 : 0);
  pen.fill();
  if (box === view.hovered) pen.stroke();
  const room = Math.floor((width - 9) / letter);
  if (room < 3) return;
  // What does not fit loses its namespaces first.
  const name = box.frame.name.length > room ? box.frame.name.replace(/^(\w+::)+/, '') : box.frame.name;
  pen.fillStyle = '#1c1917';
  pen.font = `${box.frame.inlined ? 'italic ' : ''}11.5px ui-monospace, monospace`;
  pen.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 4, y + 13, width - 8);
}

// The canvas is only as tall as the window, however deep the stacks are.
function draw() {
  const [width, height, top] = [extent.clientWidth, scroller.clientHeight, scroller.scrollTop];
  Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
  Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11.5px ui-monospace, monospace';
  pen.strokeStyle = view.dark ? '#f5f5f4' : '#1c1917';
  const letter = pen.measureText('m').width;
  for (let depth = Math.floor(top / ROW); depth * ROW < top + height; depth++) {
    for (const place of view.rows[depth] ?? []) drawBox(place, depth * ROW - top, letter);
  }
}

function boxAt({clientX, clientY}) {
  const {left, top} = canvas.getBoundingClientRect();
  const row = view.rows[Math.floor((clientY - top + scroller.scrollTop) / ROW)] ?? [];
  return row.find(({x, width}) => clientX - left >= x && clientX - left < x + width)?.box ?? null;
}

function tipLines({frame, total, self, before}) {
  const cost = value => `${amount(value)} (${percent(value, view.root.total)})`;
  const change = before ? `${total >= before ? '+' : ''}${percent(total - before, before)}` : 'new';
  const kind = {kernel: 'kernel', jit: 'JIT'}[frame.kind];
  return [
    frame.name,
    cost(total) + (self ? `, of which its own ${cost(self)}` : ''),
    isComparison && `${amount(before)} before: ${change}`,
    frame.file && frame.file + (frame.line ? `:${frame.line}` : ''),
    [frame.binary, kind, frame.inlined && 'inlined'].filter(Boolean).join(' · '),
  ].filter(Boolean);
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function hover(box, {clientX, clientY}) {
  tip.hidden = !box;
  canvas.style.cursor = box ? 'pointer' : '';
  if (box !== view.hovered) {
    view.hovered = box;
    if (box) tip.replaceChildren(...tipLines(box).map(textContent => element('div', {textContent})));
    draw();
  }
  const below = clientY + 18;
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : clientY - tip.offsetHeight - 10}px`;
}

function zoom(box) {
  view.focus = box ?? view.focus;
  layOut();
}

function setTheme(dark) {
  view.dark = document.documentElement.classList.toggle('dark', dark);
  document.getElementById('theme').ariaPressed = dark;
  const keys = isComparison
    ? {'costs more': {total: 2, before: 1}, 'the same': {total: 1, before: 1}, 'costs less': {total: 1, before: 2}}
    : {user: {frame: {hue: 28}}, inlined: {frame: {hue: 28, inlined: 1}}, kernel: {frame: {hue: 205}},
       JIT: {frame: {hue: 120, kind: 'jit'}}};
  const typed = searchBox.value;
  searchBox.value = '';
  document.querySelectorAll('.key').forEach(key => key.remove());
  document.getElementById('hint').before(...Object.entries(keys).map(([textContent, box]) =>
    element('span', {textContent, className: 'key', style: `--colour: ${colourOf({frame: {}, ...box})}`})));
  searchBox.value = typed;
  layOut();
}

canvas.onmousemove = event => hover(boxAt(event), event);
canvas.onmouseleave = event => hover(null, event);
canvas.onclick = event => zoom(boxAt(event));
scroller.onscroll = draw;
window.onresize = layOut;
document.getElementById('reset').onclick = () => zoom(view.root);
document.getElementById('theme').onclick = () => setTheme(!view.dark);
document.getElementById('invert').onclick = ({target}) => {
  target.ariaPressed = target.ariaPressed !== 'true';
  scroller.scrollTop = 0;
  zoom(view.root = treeOf(target.ariaPressed === 'true'));
};
searchBox.oninput = () => {
  const share = percent(search(searchBox.value), view.root.total);
  document.getElementById('matched').textContent = searchBox.value && `${share} matched`;
  draw();
};
document.onkeydown = event => {
  if (event.target === searchBox) return;
  if (event.key === 'Escape') zoom(view.root);
  if (event.key !== '/' && !(event.key === 'f' && (event.ctrlKey || event.metaKey))) return;
  event.preventDefault();
  searchBox.select();
};

document.title = document.querySelector('h1').textContent = data.title;
document.getElementById('total').textContent =
    amount(view.root.total) + (isComparison ? `, was ${amount(view.root.before)}` : '');
setTheme(matchMedia('(prefers-color-scheme: dark)').matches);
