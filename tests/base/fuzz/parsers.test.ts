import { PassThrough } from 'node:stream';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OmhError } from '../../../src/runtime/base/errors.ts';
import { connectPeer } from '../../../src/runtime/hermes/bridge/peer.ts';
import { InputSplitter } from '../../../src/tui/input/splitter.ts';
import { mapOf } from '../../codemap/support.ts';
import { FLOODS } from './floods.ts';
import { parsers } from './parsers.ts';

const PARSERS = parsers();
const seed = Number(process.env.VITEST_FUZZ_SEED ?? 9);
const scale = Number(process.env.VITEST_FUZZ_SCALE ?? 1);
/** Only a guard against hangs: on these lengths a linear parser needs a fraction of it, and a quadratic one many times. */
const HANG_MS = 15_000;
const ODD = [
  ...'\0\x1b\n\r\t "\'`\\$(){}[]<>|&;:#*!-,.=\u2028\u00a0\ud800é한',
  '__proto__',
  'constructor',
  'null',
  '1e999',
  '{{',
  '---\n',
];

/** Interrupts even a regular expression, which no timer can. */
function survives({ parse, mayThrow }, text) {
  try {
    runInNewContext('attempt()', { attempt: () => void parse(text) }, { timeout: HANG_MS });
  } catch (error) {
    if (!(error instanceof OmhError) && !mayThrow?.(error)) throw error;
  }
}

function damaged(samples) {
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(12), put: fc.oneof(fc.constantFrom('', ...ODD), fc.nat()) });
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, { at, cut, put }) => {
      const start = at % (text.length + 1);
      const piece = typeof put === 'string' ? put : sample.substr(put % sample.length, 1 + (put % 20));
      return text.slice(0, start) + piece + text.slice(start + cut);
    }, sample),
  );
}

test.each(Object.entries(PARSERS))('%s: damaged input is read or refused, and never crashes', (_, parser) => {
  const property = fc.property(damaged(parser.samples), (text) => survives(parser, text));
  fc.assert(property, { seed, numRuns: 40 * scale, endOnFailure: true });
});

test.each(Object.entries(FLOODS))(
  '%s: 120 KB of near misses finish, as they would not in quadratic time',
  (name, floods) => {
    for (const [start, piece] of floods) {
      const text = `${start}${piece.repeat(120_000 / piece.length)}!`;
      expect(() => survives(PARSERS[name], text), JSON.stringify([start, piece])).not.toThrow();
    }
  },
);

test('damaged Python, Go and Rust are mapped or skipped as bad syntax', async () => {
  const samples = {
    py: 'from . import (a, b as c)\nimport x.y\nif T:\n    from ..z import *\n__import__("a")\n',
    go: 'package a\nimport (\n\tx "m/b"\n\t. `m/c`\n)\nfunc F() { x.G() }\n',
    rs: '#[path = "f1.rs"]\npub mod a;\nuse crate::{a::{self, B as C}, d::*};\nmod e { use super::f; }\n',
  };
  const files = Object.entries(samples).flatMap(([extension, sample]) =>
    fc.sample(damaged([sample]), { seed, numRuns: 60 * scale }).map((text, at) => [`f${at}.${extension}`, text]),
  );
  const { skipped } = await mapOf({ 'go.mod': 'module m\n', ...Object.fromEntries(files) });
  expect(skipped.length).toBeGreaterThan(10);
  expect(skipped.filter(({ reason }) => !/syntax error|NUL|binary|not UTF-8/.test(reason))).toEqual([]);
});

test('terminal input comes out whole, and a paste stays a paste, however it is cut into reads', () => {
  const keys = fc.array(
    fc.constantFrom('a', '\r', '\x1b[A', '\x1bOP', '\x1b]11;rgb:0\x07', '\x1b[200~\x1d\x1b[A\x1b[201~'),
  );
  const property = fc.property(keys, fc.integer({ min: 1, max: 9 }), (typed, size) => {
    const got = { all: [], pasted: [] };
    const onToken = (token) => got.all.push(token);
    const onPaste = (piece) => [onToken(piece), got.pasted.push(piece)];
    const splitter = new InputSplitter({ onToken, onPaste, expectsReply: () => false });
    const text = typed.join('');
    for (let at = 0; at < text.length; at += size) splitter.push(text.slice(at, at + size));
    expect([got.all.join(''), got.pasted.join('')]).toEqual([
      text,
      typed.filter((key) => key.includes('200~')).join(''),
    ]);
  });
  fc.assert(property, { seed, numRuns: 200 * scale });
});

test('the bridge answers a request after any lines of junk, however they are cut into reads', async () => {
  const message = fc.record(
    { id: fc.jsonValue(), method: fc.jsonValue(), error: fc.jsonValue() },
    { requiredKeys: [] },
  );
  const junk = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.json(), message.map(JSON.stringify)));
  const property = fc.asyncProperty(
    junk,
    fc.string({ unit: 'grapheme' }),
    fc.integer({ min: 1, max: 50 }),
    async (lines, text, size) => {
      const [input, output] = [new PassThrough(), new PassThrough({ highWaterMark: 2 ** 24 })];
      const peer = connectPeer(input, output, (_method, params) => params);
      const bytes = Buffer.from(
        `${[...lines, JSON.stringify({ id: 'last', method: 'echo', params: text })].join('\n')}\n`,
      );
      for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
      input.end();
      await peer.closed;
      expect(String(output.read()).split('\n')).toContain(JSON.stringify({ id: 'last', result: text }));
    },
  );
  await fc.assert(property, { seed, numRuns: 60 * scale });
});
