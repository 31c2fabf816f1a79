const testOf = (name: string, call: string, expected: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';

test('${name}', async () => {
  const { ${name} } = await import('../src/${name}.js');
  assert.equal(${call}, ${expected});
});
`;

/** A library whose tests are written and whose functions are not. */
export const SAMPLE_REPOSITORY: Readonly<Record<string, string>> = {
  'README.md': '# text-kit\n\nSmall helpers for text: slugify, shorten and countWords.\n',
  'package.json': `${JSON.stringify({ name: 'text-kit', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'test/slugify.test.js': testOf('slugify', "slugify('Hello, World!')", "'hello-world'"),
  'test/shorten.test.js': testOf('shorten', "shorten('a long sentence', 9)", "'a long...'"),
  'test/countWords.test.js': testOf('countWords', "countWords(' one  two ')", '2'),
};

export const SOLUTIONS = {
  slugify: "export const slugify = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');\n",
  shorten: "export const shorten = (text, max) => (text.length > max ? text.slice(0, max - 3) + '...' : text);\n",
  countWords: 'export const countWords = (text) => text.match(/\\S+/g)?.length ?? 0;\n',
};

/** Forgets that the dots count towards the length. */
export const FLAWED_SHORTEN =
  "export const shorten = (text, max) => (text.length > max ? text.slice(0, max) + '...' : text);\n";
