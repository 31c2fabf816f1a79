import { readFileSync } from 'node:fs';
import { packagePath } from '../../../src/runtime/base/paths.ts';
import { searchRecords } from '../../../src/runtime/knowledge/memory/recall.ts';
import { writeRecordFile } from '../../../src/runtime/knowledge/memory/records/record-file.ts';
import { openMemory } from '../../../src/runtime/knowledge/memory/records/store.ts';

/** Model-labelled pairs of a fact and a reworded query. Search is never adjusted to the `held-out` ones. */
export function recallSet(name: 'tuning' | 'second-tuning' | 'held-out'): { text: string; query: string }[] {
  return readFileSync(packagePath('tests', 'fixtures', 'memory', `recall-${name}.tsv`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'))
    .map(([text = '', query = '']) => ({ text, query }));
}

/** Stores the facts in the project at `cwd`, and gives the place of each in its query's results; 0 is not found. */
export function ranksOf(pairs: readonly { text: string; query: string }[], cwd: string): number[] {
  const now = Date.now();
  const store = openMemory(cwd);
  for (const [index, { text }] of pairs.entries()) {
    writeRecordFile(store.pathOf('project', `fact${index}`), { confirmed: new Date(now).toISOString() }, text);
  }
  store.refresh().meanings()?.index.catchUp(pairs.length);
  return pairs.map(
    ({ text, query }) =>
      searchRecords(store, query, { now, limit: 10, terms: [] }).findIndex(({ item }) => item.text === text) + 1,
  );
}

export const shareInTop = (ranks: readonly number[], top: number): number =>
  ranks.filter((rank) => rank > 0 && rank <= top).length / ranks.length;
