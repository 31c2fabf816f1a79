import { appendFileSync, copyFileSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { statePath } from '../../../src/runtime/base/paths.ts';
import { meaningOf } from '../../../src/runtime/knowledge/embeddings/embedder.ts';
import { FEW, MeaningIndex } from '../../../src/runtime/knowledge/embeddings/meaning-index.ts';
import { keyOf } from '../../../src/runtime/knowledge/embeddings/vector-cache.ts';
import { sandbox } from '../../support/test-sandbox.ts';

const TEXTS = ['the cat sleeps', '', 'invoices are due monthly'];
const ENTRY_BYTES = 392;
const fileOf = (name: string) => statePath('vectors', `${name}.1.bin`);
const closeTo = (index: MeaningIndex, text: string) => [...index.similarities(meaningOf(text) as Float32Array)];

function filled() {
  const box = sandbox();
  box.useEmbeddings();
  return { box, cosines: closeTo(new MeaningIndex('first', TEXTS), 'the cat sleeps') };
}

test('a few new texts are embedded on the spot, and another process reads them from the file', () => {
  const { cosines } = filled();
  expect(cosines).toEqual([expect.closeTo(1, 1), Number.NaN, expect.closeTo(0, 0)]);
  copyFileSync(fileOf('first'), fileOf('second'));
  const second = new MeaningIndex('second', TEXTS);
  expect([second.catchUp(0), closeTo(second, 'the cat sleeps')]).toEqual([0, cosines]);
});

test('format 1 is a vector in bytes, then the key of its text', () => {
  const { box } = filled();
  const entry = Buffer.alloc(ENTRY_BYTES);
  entry.writeInt8(-100, 3);
  entry.writeDoubleLE(5062168207250606, 384);
  box.write({ [fileOf('stored')]: entry });
  const fourthAxis = Float32Array.from({ length: 384 }, (_, at) => Number(at === 3));
  expect(new MeaningIndex('stored', ['the cat sleeps']).similarities(fourthAxis)[0]).toBeCloseTo(-0.25);
});

test('a torn file is made again, and one that cannot be written is done without', () => {
  const { box, cosines } = filled();
  box.write({ [fileOf('torn')]: readFileSync(fileOf('first')).subarray(5), [`${fileOf('blocked')}/in-the-way`]: '' });
  for (const name of ['torn', 'blocked']) {
    expect(closeTo(new MeaningIndex(name, TEXTS), 'the cat sleeps'), name).toEqual(cosines);
  }
  expect(statSync(fileOf('torn')).size).toBe(2 * ENTRY_BYTES);
});

test('the vectors of texts that are gone do not pile up', () => {
  filled();
  const gone = Buffer.alloc(3000 * ENTRY_BYTES);
  for (let row = 0; row < 3000; row++) gone.writeDoubleLE(keyOf(`text ${row}`), row * ENTRY_BYTES + 384);
  appendFileSync(fileOf('first'), gone);
  expect(new MeaningIndex('first', TEXTS).catchUp(0)).toBe(0);
  expect(statSync(fileOf('first')).size).toBe(2 * ENTRY_BYTES);
});

test('many new texts hold up no search: they are embedded in the background', async () => {
  filled();
  const texts = Array.from({ length: FEW + 1 }, (_, number) => `fact ${number}`);
  const index = new MeaningIndex('many', texts);
  expect(closeTo(index, 'a fact').every(Number.isNaN)).toBe(true);
  index.catchUpInBackground();
  await expect.poll(() => index.catchUp(0)).toBe(0);
  expect(closeTo(index, 'a fact').some(Number.isNaN)).toBe(false);
});
