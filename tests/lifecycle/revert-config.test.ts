import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ENABLED, withPluginEnabled } from '../../src/runtime/hermes/edit-config.ts';
import { revertConfig, spliceBetween } from '../../src/runtime/hermes/write-config.ts';

function enableThenRevert(original: string, later: (text: string) => string = (text) => text) {
  const edited = withPluginEnabled(original, 'config.yaml');
  return revertConfig(later(edited), 'config.yaml', { ...ENABLED, splice: spliceBetween(original, edited) });
}

const BLOCKS = [
  '',
  'plugins:\n',
  'plugins: {}\n',
  'plugins: ~  # none\n',
  'plugins: {enabled: [a, b]}  # c\n',
  'plugins:\n  enabled: []\n',
  'plugins:\n  enabled:   # none yet\n',
  'plugins:\n  enabled: null\n',
  'plugins:\n  disabled: [x]\n',
  'plugins:\n  enabled:\n  - a  # why\n',
  'plugins:\n    enabled:\n        - "omh-other"\n    disabled: []\n',
];

test('undoing the edit gives back every byte, and keeps what the user wrote above and below since', () => {
  const maybe = (...texts: string[]) => fc.constantFrom('', ...texts);
  const configs = fc.record({
    head: maybe('# - omh\n', 'a: [omh]\n', 'list:\n  - omh\n'),
    block: fc.constantFrom(...BLOCKS),
    tail: maybe('z: 1\n', '# end\n', 'z: |\n  text\n'),
    eol: fc.constantFrom('\n', '\r\n'),
    above: maybe('mine: 1\n', '# note\n'),
    below: maybe('later: {x: omh}\n', '# later\n'),
  });
  const holds = fc.property(configs, ({ head, block, tail, eol, above, below }) => {
    const ended = (text: string) => text.replaceAll('\n', eol);
    const later = (text: string) => ended(above) + text + ended(below);
    const original = ended(head + block + tail);
    expect(enableThenRevert(original, later)).toBe(later(original));
  });
  fc.assert(holds, { seed: 9, numRuns: 300 });
});

test.each(['a: 1', '\ufeffa: 1\r\n', '{"a": 1}', '# only a comment'])('%j comes back as it was', (original) => {
  expect(enableThenRevert(original)).toBe(original);
});

test.each([
  ['a last line without its end', 'a: 1 ', (text: string) => `${text}# mine\n`, 'a: 1 \n# mine\n'],
  [
    'another plugin under ours',
    'a: 1\n',
    (text: string) => `${text}    - mine\n`,
    'a: 1\nplugins:\n  enabled:\n    - mine\n',
  ],
  ['a key beside ours', 'a: 1\n', (text: string) => `${text}  disabled: [x]\n`, 'a: 1\nplugins:\n  disabled: [x]\n'],
  [
    'a flow list that grew',
    'plugins:\n  enabled: []\n',
    (text: string) => text.replace('omh', 'omh, b'),
    'plugins:\n  enabled: [b]\n',
  ],
  ['a comment on our key', '', (text: string) => text.replace('plugins:', 'plugins: # mine'), 'plugins: # mine\n'],
  [
    'a file written anew',
    'b: 2 # x\n',
    (text: string) => stringify({ ...parse(text), c: 3 }, { indentSeq: false }),
    'b: 2\nc: 3\n',
  ],
  ['a file turned to JSON', 'b: 2\n', (text: string) => JSON.stringify(parse(text)), '{"b":2}'],
  ['our entry already gone', 'a: 1\n', () => 'b: 2\n', 'b: 2\n'],
])('after %s, only omh goes', (_, original, later, expected) => {
  expect(enableThenRevert(original, later)).toBe(expected);
});

test('a list that another key shares is left alone', () => {
  expect(revertConfig('plugins:\n  enabled: &all [omh, a]\nother: *all\n', 'config.yaml', ENABLED)).toBeNull();
});
