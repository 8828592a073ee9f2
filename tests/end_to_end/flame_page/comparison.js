const assert = require('node:assert/strict');
const path = require('node:path');
const {test} = require('node:test');
const user = require('./user.js');

const {sees, folded, picture, rows, text} = user;
const compare = (before, after, ...options) =>
  user.visit(user.convert('diff', ...before.map(folded), '--to', ...after.map(folded), ...options));

async function redness(name) {
  const [red, , blue] = (await user.box(name)).fill;
  return Math.sign(red - blue);
}

test('a function that has halved in a renamed program is blue, and not new', async () => {
  await compare([['app-v1;main;f 1000']], [['app-v2;main;f 500']]);
  await sees(picture, 'all 100, app-v2 100, main 100, f 100');
  await user.pointAt('f');
  await sees(async () => (await user.tip())[2], '1,000 events before: −50.0%');
  assert.equal(await redness('f'), -1);
});

test('a removed function has a box, and heads the list of changes', async () => {
  await compare([['app;main;gone 600', 'app;main;more 100', 'app;main;same 100']],
                [['app;main;fresh 50', 'app;main;more 250', 'app;main;same 100']]);
  await sees(picture, 'all 100, app 100, main 100, fresh 5, gone 60, more 25, same 10');
  assert.deepEqual([await redness('gone'), await redness('more'), await redness('same')], [-1, 1, 0]);
  await sees(async () => (await rows('#table')()).slice(0, 3), [
    ['−600', '600', '0', '−600', 'removed gone'],
    ['+150', '100', '250', '+150', 'more'],
    ['+50', '0', '50', '+50', 'new fresh'],
  ]);
  await user.clickBox('gone');
  await sees(text('#cost'), '0 events (0.0%); 600 events before: removed');
  await user.click('#reset');
  await user.click('#invert');
  await sees(picture, /^all 100, gone 60, main 60/);
  await user.pick('#widths', 'before');
  await sees(picture, /^all 100, gone 75, main 75/);
});

test('scaled figures are told from measured ones', async () => {
  await compare([['app;f 600', 'app;g 1400']], [['app;f 600', 'app;g 400']], '--normalize');
  await sees(text('#total'), '1,000 events, was 2,000 events');
  await sees(text('#scaling'), /not measured: earlier costs are scaled by 0.5,/);
  await user.pointAt('f');
  await sees(async () => (await user.tip())[2], '600 events before, scaled to ≈300 events: +100.0%');
  await sees(async () => (await rows('#table')())[0], ['≈+300', '≈300', '600', '≈+300', 'f']);
});

test('lines are those of the later profile', async () => {
  const lines = path.join(process.env.FOLDER, 'lines.pb');
  await user.visit(user.convert('diff', lines, '--to', lines, lines));
  await user.choose('#table', 'work');
  await sees(rows('#lines'), [['50.0%', '50.0%', '3', ''], ['', '40.0%', '20', '']]);
  await sees(text('#lines caption'), 'Lines of /src/work.c, after');
});

test('means of runs are called so', async () => {
  await compare([['app;f 100'], ['app;f 201']], [['app;f 301']]);
  await sees(text('#total'), '301 events, was 150.5 events');
  await sees(text('#scaling'), 'Costs are means of a run: 2 runs before, 1 run after.');
});
