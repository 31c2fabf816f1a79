import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../../base/paths.ts';
import { counted } from '../../../base/text/words.ts';
import type { CodeMap, Finding } from '../../graph.ts';
import type { Overview } from '../overview.ts';
import { type Content, type Markup, SIGNATURE, tag } from './markup.ts';
import { COLOUR, FONT } from './style.ts';
import { drawPicture } from './svg.ts';

const asset = (name: string): string => readFileSync(packagePath('data', 'codemap', name), 'utf8');

/** The picture with every finding and a browser of files, in one page that may load nothing and run only its own script. */
export function htmlOf(map: CodeMap, overview: Overview, title: string): string {
  const script = asset('page.js');
  const hash = createHash('sha256').update(script).digest('base64');
  const variables = Object.entries({ ...COLOUR, font: FONT }).map(([name, value]) => `--${name}:${value}`);
  const head: Markup = {
    markup: [
      '<meta charset="utf-8"><meta name="viewport" content="width=device-width">',
      `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">`,
      `<style>:root{${variables.join(';')}}\n${asset('page.css')}</style>`,
    ].join('\n'),
  };
  const search: Markup = {
    markup:
      '<input id="search" type="search" placeholder="Filter by path, or click a box" aria-label="Filter by path">',
  };
  const problems = [
    ...map.skipped.map(({ path, reason }) => `${path}: ${reason}`),
    ...map.unresolved.map(({ from, line, specifier }) => `${from}:${line}: nothing is at ${specifier}`),
  ];
  const body = tag(
    'body',
    {},
    drawPicture(map, overview, title, []),
    tag(
      'main',
      {},
      section('Findings', map.findings.length > 0 ? map.findings.map(drawFinding) : tag('p', {}, 'None.')),
      section('Files', search, tag('div', { id: 'files' })),
      problems.length > 0 && section('Not on the map', list(problems)),
    ),
    tag('script', { id: 'map', type: 'application/json' }, { markup: pageData(map, overview) }),
    tag('script', {}, { markup: script }),
  );
  const page = tag('html', { lang: 'en' }, tag('head', {}, head, tag('title', {}, `${title} · omh uml`)), body);
  return `<!doctype html>\n${SIGNATURE}\n${page.markup}`;
}

const section = (name: string, ...content: Content[]): Markup => tag('section', {}, tag('h2', {}, name), content);

const list = (items: readonly string[]): Markup =>
  tag(
    'ul',
    {},
    items.map((item) => tag('li', {}, item)),
  );

function drawFinding({ severity, summary, advice, loop, cut }: Finding): Markup {
  return tag(
    'details',
    { class: severity },
    tag('summary', {}, summary),
    tag('p', {}, advice),
    loop.length > 0 && tag('p', {}, [...loop, loop[0]].join(' → ')),
    list(cut.map(({ from, line, to, kind, names }) => `${from}:${line} → ${to} (${kind}, ${counted(names, 'name')})`)),
  );
}

/** Files go by their numbers, which keeps a large map small. No `<` is left to close the script. */
function pageData({ modules, edges, cycles }: CodeMap, { boxes, arrows }: Overview): string {
  const numbers = new Map(modules.map((path, index) => [path, index]));
  const number = (path: string): number | undefined => numbers.get(path);
  return JSON.stringify({
    modules,
    edges: edges.map(({ from, to }) => [number(from), number(to)]),
    tangled: cycles.flat().map(number),
    boxes: boxes.map(({ name, files }) => ({ name, files: files.map(number) })),
    arrows: arrows.map(({ from, to }) => ({ from, to })),
  }).replaceAll('<', '\\u003c');
}
