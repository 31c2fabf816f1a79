import { expect, test } from 'vitest';
import { NO_SKILL, trainingExamples } from '../../../scripts/skill-router/examples.ts';
import { buildPack } from '../../../src/runtime/knowledge/memory/pack.ts';
import { dataLines, lexicon } from '../../../src/runtime/knowledge/memory/search/lexicon.ts';
import { SearchIndex } from '../../../src/runtime/knowledge/memory/search/search-index.ts';
import { contradicts } from '../../../src/runtime/knowledge/memory/statements.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { ranksOf, recallSet, shareInTop } from './recall-set.ts';

// Floors under today's figures, so that search does not get worse unseen. The benchmark holds the target.
test.each([
  ['tuning', 0.92],
  ['held-out', 0.78],
] as const)('of the %s queries, at least %f find their fact among the first five', (name, floor) => {
  expect(shareInTop(ranksOf(recallSet(name), sandbox().project), 5)).toBeGreaterThanOrEqual(floor);
});

test('the embedding model finds more of the held-out facts, and sends fewer records for small talk', () => {
  const box = sandbox();
  const pairs = recallSet('held-out');
  const smallTalk = trainingExamples()
    .filter(({ label }) => label === NO_SKILL)
    .slice(-60);
  const measure = () => ({
    found: shareInTop(ranksOf(pairs, box.project), 5),
    sent: smallTalk.flatMap(({ text }) => buildPack(text, box.project, Date.now(), new Map()).records).length,
  });
  const byWords = measure();
  box.useEmbeddings();
  const withMeaning = measure();
  expect(withMeaning.found).toBeGreaterThanOrEqual(0.9);
  expect(withMeaning.sent).toBeLessThan(byWords.sent);
});

const index = new SearchIndex(
  [
    'Orders are kept in PostgreSQL',
    'The fetchUserProfile helper caches for a minute',
    '배포는 화요일에만 한다',
    'Invoices are rendered by Gotenberg',
    '本番環境へのデプロイは承認が必要',
    'Le déploiement se fait le mardi',
    'Миграции запускаются вручную',
  ].map((text) => ({ text })),
);

test.each([
  ['postgres', 'PostgreSQL'],
  ['database', 'PostgreSQL'],
  ['데이터베이스가 뭐야', 'PostgreSQL'],
  ['user profile', 'fetchUserProfile'],
  ['배포할 때', '배포는'],
  ['release day', '배포는'],
  ['gotenburg', 'Gotenberg'],
  ['goten', 'Gotenberg'],
  ['고텐버그', 'Gotenberg'],
  ['デプロイの承認', '本番'],
  ['DEPLOIEMENT', 'déploiement'],
  ['миграция', 'Миграции'],
])('"%s" finds %s', (query, word) => {
  expect(index.search(query, 1)[0]?.item.text).toContain(word);
});

test.each(['zebra marmalade', 'what is the', '', '?!', 'constructor __proto__'])('"%s" finds nothing', (query) => {
  expect(index.search(query, 5)).toEqual([]);
});

test('each line of the thesaurus has its own name, and is a kind only of other lines', () => {
  const concepts = new Set([...lexicon().concepts.values()].flat());
  const names = new Set([...concepts].map(({ name }) => name));
  expect(names.size).toBe(dataLines('thesaurus.txt').length);
  expect([...concepts].flatMap(({ broader }) => broader).filter((name) => !names.has(name))).toEqual([]);
});

test.each([
  ['Use npm here', 'use pnpm here'],
  ['Use npm in this repo.', 'Use pnpm in this repo.'],
  ['This project uses npm as its package manager', 'Always use pnpm, not npm'],
  ['Use npm to install dependencies', 'We switched from npm to yarn'],
  ['Use npm here', "Don't use npm here"],
  ['The API listens on port 8080', 'The API listens on port 9090'],
  ['Sessions expire after 30 minutes', 'Sessions expire after 15 minutes'],
  ['Indent with tabs', 'Indent with 2 spaces'],
  ['Always deploy from the laptop', 'Never deploy from the laptop'],
  ['The default branch is master', 'The default branch is main'],
  ['이 프로젝트는 npm을 쓴다', '이 프로젝트는 pnpm을 사용한다'],
  ['npm을 사용한다', 'npm 말고 pnpm을 사용한다'],
])('"%s" and "%s" cannot both hold', (a, b) => {
  expect([contradicts({ text: a }, { text: b }), contradicts({ text: b }, { text: a })]).toEqual([true, true]);
});

test.each([
  ['Use npm in the docs site', 'Use pnpm in the API'],
  ['Use npm here', 'Use pnpm for the storefront'],
  ['Use pnpm here', 'Never use npm here'],
  ['Use pnpm here', 'Use vitest here'],
  ['Runner 1 has a GPU', 'Runner 2 has a GPU'],
  ['Fact number 1 holds', 'Fact number 2 holds'],
  ['Service 1 listens on port 8001', 'Service 2 listens on port 8002'],
  ['Cluster A runs Postgres', 'Cluster B runs MySQL'],
  ['Never deploy on Friday', 'Never deploy on Sunday'],
  ['Deploy after review', 'Never deploy before review'],
])('"%s" and "%s" can both hold', (a, b) => {
  expect([contradicts({ text: a }, { text: b }), contradicts({ text: b }, { text: a })]).toEqual([false, false]);
});

test.each(['tuning', 'held-out'] as const)('no two of the %s facts are taken for opposites', (name) => {
  const facts = recallSet(name);
  expect(facts.flatMap((a) => facts.filter((b) => contradicts(a, b)).map((b) => [a.text, b.text]))).toEqual([]);
});
