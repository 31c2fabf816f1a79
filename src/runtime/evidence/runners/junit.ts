import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import picomatch from 'picomatch';
import { plainText } from '../../base/text/plain-text.ts';
import type { FinishedGate, ReportedTest } from './runner.ts';

const childrenOf = ({ children }: XmlElement): XmlElement[] => children.filter((node) => node instanceof XmlElement);

export function testCasesIn(xml: string): XmlElement[] {
  const walk = (element: XmlElement): XmlElement[] =>
    element.name === 'testcase' ? [element] : childrenOf(element).flatMap(walk);
  // Runners copy their tests' output into the file, with characters that XML forbids.
  const { root } = parseXml(plainText(xml).replace(/&#(?:x0*1?[\da-f]|0*[12]?\d|0*3[01]);/gi, ' '));
  return root ? walk(root) : [];
}

export const childOf = (element: XmlElement, ...names: string[]): XmlElement | undefined =>
  childrenOf(element).find(({ name }) => names.includes(name));

export function readTestCase(element: XmlElement): ReportedTest {
  const { name = '', classname, file } = element.attributes;
  const failure = childOf(element, 'failure', 'error');
  return {
    file: file?.replace(/^\.\//, ''),
    suites: classname && classname !== name ? [classname] : [],
    name,
    status: failure ? 'failed' : childOf(element, 'skipped') ? 'skipped' : 'passed',
    message: failure?.attributes.message || failure?.text,
  };
}

export const readJunitFile = (path: string): ReportedTest[] =>
  testCasesIn(readFileSync(path, 'utf8')).map(readTestCase);

export const isFresh = (path: string, { since }: FinishedGate): boolean => statSync(path).mtimeMs >= since;

/** The files at or under a path, in a fixed order, without those in folders that `skipped` matches. */
export function filesUnder(path: string, skipped: RegExp): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path, { withFileTypes: true })
    .flatMap((entry) => {
      if (!entry.isDirectory()) return entry.isFile() ? [join(path, entry.name)] : [];
      return skipped.test(entry.name) ? [] : filesUnder(join(path, entry.name), skipped);
    })
    .sort();
}

/** The tests of each named file that this gate wrote, or null if it wrote none. A damaged file is `unloadable`. */
export function readNamedJunit(gate: FinishedGate, globs: readonly string[]): ReportedTest[][] | null {
  const paths = globs.flatMap((glob) => {
    const pattern = relative(gate.root, resolve(gate.root, glob));
    const matches = picomatch(pattern, { dot: true });
    const start = resolve(gate.root, picomatch.scan(pattern).base);
    return filesUnder(start, /^(?:\.git|node_modules)$/).filter((path) => matches(relative(gate.root, path)));
  });
  const fresh = [...new Set(paths)].filter((path) => isFresh(path, gate));
  if (fresh.length === 0) return null;
  return fresh.map((file) => {
    try {
      return readJunitFile(file);
    } catch (error) {
      return [{ file, suites: [], name: '', status: 'unloadable', message: `Not JUnit XML: ${error}` }];
    }
  });
}
