// Prints the README's picture: the demo, run in a real pseudo-terminal, drawn as SVG.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const COLUMNS = 100;
const [CELL_WIDTH, LINE_HEIGHT, MARGIN] = [7.85, 18, 18];
const COLOURS = { 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 36: '#79c0ff', 90: '#8b949e' };
const ESCAPE = '\u001b';
const IN_A_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** What stays on the screen once each ticking line has been overwritten. */
function runDemo() {
  const demo = [process.execPath, fileURLToPath(new URL('run.mjs', import.meta.url))];
  const env = { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, TERM: 'xterm-256color', LANG: 'C.UTF-8' };
  const output = execFileSync('python3', ['-c', IN_A_TERMINAL, ...demo], { env, encoding: 'utf8', input: '' });
  return output.split('\r\n').map((line) => line.split(`${ESCAPE}[2K`).at(-1));
}

/** The run's command and progress, then the last line of its report. */
function choose(lines) {
  const start = lines.findIndex((line) => line.startsWith('$ lapping --goal'));
  const verdict = lines.findIndex((line) => line.startsWith('$ lapping diff')) - 2;
  const skipped = `${ESCAPE}[90m[the report: each reviewer, and each finding with its reason]`;
  return [...lines.slice(start, lines.indexOf('', start)), '', skipped, '', lines[verdict]];
}

function toCells(line) {
  const [plain, ...styled] = line.split(`${ESCAPE}[`);
  const style = { colour: undefined, isBold: false };
  const cellsOf = (text) => [...text].map((character) => ({ character, ...style }));
  const cells = cellsOf(plain);
  for (const part of styled) {
    const [, code, text] = /^(\d+)m(.*)$/.exec(part);
    if (code === '1' || code === '22') style.isBold = code === '1';
    else style.colour = COLOURS[code];
    cells.push(...cellsOf(text));
  }
  return cells;
}

function wrap(cells) {
  if (cells.length <= COLUMNS) return [cells];
  const end = cells.slice(0, COLUMNS + 1).findLastIndex(({ character }) => character === ' ');
  return [cells.slice(0, end), ...wrap([...toCells('   '), ...cells.slice(end + 1)])];
}

function draw(cells, row) {
  const runs = [];
  for (const { character, colour, isBold } of cells) {
    const style = `${colour ? ` fill="${colour}"` : ''}${isBold ? ' font-weight="bold"' : ''}`;
    if (runs.at(-1)?.style !== style) runs.push({ style, text: '' });
    runs.at(-1).text += { '&': '&amp;', '<': '&lt;' }[character] ?? character;
  }
  const spans = runs.map(({ style, text }) => (style ? `<tspan${style}>${text}</tspan>` : text));
  return `<text x="${MARGIN}" y="${MARGIN + 13 + row * LINE_HEIGHT}" xml:space="preserve">${spans.join('')}</text>`;
}

const rows = choose(runDemo()).map(toCells).flatMap(wrap);
const size = `width="${Math.ceil(COLUMNS * CELL_WIDTH) + 2 * MARGIN}" height="${rows.length * LINE_HEIGHT + 2 * MARGIN}"`;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${size.match(/\d+/g).join(' ')}" role="img">
<title>A finishing pass with scripted agents</title>
<rect ${size} rx="8" fill="#0d1117"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#e6edf3">
${rows.map(draw).join('\n')}
</g>
</svg>`);
