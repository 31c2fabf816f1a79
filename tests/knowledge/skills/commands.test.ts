import { expect, test } from 'vitest';
import { catalogNames, readCatalogSkill } from '../../../src/runtime/knowledge/skills/catalog.ts';
import { skillsForPrompt } from '../../../src/runtime/knowledge/skills/for-prompt.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { GIT_REQUEST, POD_REQUEST, ZEPHYR } from './skill-files.ts';

test('list has every skill with its description, and names a broken one on stderr', async () => {
  const box = sandbox();
  box.write({ '.claude/skills/z/SKILL.md': ZEPHYR, '.claude/skills/broken/SKILL.md': 'no front matter' });
  const [json, text] = await Promise.all([box.omh(['skills', 'list', '--json']), box.omh(['skills', 'list'])]);
  const listed = JSON.parse(json.stdout);
  expect(listed.map(({ name }: { name: string }) => name)).toEqual(['zephyr-tenants', ...catalogNames()]);
  expect(listed[0]).toMatchObject({ source: 'project', description: expect.stringContaining('Provision a tenant') });
  expect([json.exitCode, json.stderr]).toEqual([0, expect.stringContaining('broken/SKILL.md:1')]);
  expect(text.stdout).toMatch(/^this project \(1\)\n {2}zephyr-tenants +Provision/);
});

test('show prints a skill by its short name, and suggests one for a typo', async () => {
  const box = sandbox();
  const [shown, typo] = await Promise.all([
    box.omh(['skills', 'show', 'rust']),
    box.omh(['skills', 'show', 'kubernets']),
  ]);
  expect(shown.stdout).toContain(readCatalogSkill('omh-rust').body);
  expect([typo.exitCode, typo.stderr]).toEqual([2, expect.stringContaining('Did you mean "omh-kubernetes"?')]);
});

test('match answers one request, or one for each line', async () => {
  const box = sandbox();
  const input = `\ufeff${[POD_REQUEST, 'thanks!', '', GIT_REQUEST].map((text) => JSON.stringify(text)).join('\r\n')}`;
  const [one, lines, bad, empty] = await Promise.all([
    box.omh(['skills', 'match', POD_REQUEST, '--json']),
    box.omh(['skills', 'match', '--lines'], { input }),
    box.omh(['skills', 'match', '--lines'], { input: '"hi"\n{"text": "hi"}' }),
    box.omh(['skills', 'match']),
  ]);
  const results = lines.stdout.split('\n').map((line) => JSON.parse(line));
  expect(results.map(({ skills }) => skills[0]?.name)).toEqual([
    'omh-kubernetes',
    undefined,
    undefined,
    'omh-git-history',
  ]);
  expect(results[0]).toEqual(JSON.parse(one.stdout));
  expect(results[1]).toEqual({ skills: [] });
  expect([bad.exitCode, bad.stderr]).toEqual([2, expect.stringContaining('Line 2 of stdin')]);
  expect(empty.exitCode).toBe(2);
});

test('the switch stops skills from loading, and starts them again', async () => {
  const box = sandbox();
  await box.omh(['skills', 'auto', 'off']);
  expect(skillsForPrompt(POD_REQUEST, box.project)).toEqual({ names: [], text: '' });
  await box.omh(['skills', 'auto', 'on']);
  expect(skillsForPrompt(POD_REQUEST, box.project).text).toContain(readCatalogSkill('omh-kubernetes').body);
});
