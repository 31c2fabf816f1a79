import { expect, test } from 'vitest';
import { isSameModel } from '../../../src/runtime/base/text/model-ids.ts';
import { calibrationFor, familyOf } from '../../../src/runtime/models/routing/families.ts';

const FAMILIES = {
  gpt: ['gpt-5.6-sol', 'OpenAI/GPT-5.5', 'openai-gpt-5'],
  claude: ['claude-opus-5', 'opus', 'sonnet[1m]', 'anthropic-claude-4', 'us.anthropic.claude-opus-5-v1:0'],
  gemini: ['google/gemini-3.1-pro'],
  grok: ['x-ai/grok-4.5'],
  kimi: ['kimi-k3'],
  glm: ['glm-5.3-flash'],
  qwen: ['qwen3-coder', 'qwen3.7-max', 'qwen3:8b'],
  deepseek: ['deepseek-v3.2'],
  mistral: ['mistral-large'],
  llama: ['meta-llama/llama-4-scout', 'llama3.3:70b'],
  codestral: ['codestral-2508'],
  solar: ['solar-pro2'],
  minimax: ['MiniMax-M3'],
};

test.each(Object.entries(FAMILIES))('the %s family is recognised in each spelling', (family, ids) => {
  expect(ids.map(familyOf)).toEqual(ids.map(() => family));
});

test('each of the 13 families has a short block of its own', () => {
  const blocks = Object.values(FAMILIES).map(([id = '']) => calibrationFor(id)?.replace(/^\[.*?\] /, '') ?? '');
  expect(new Set(blocks).size).toBe(13);
  for (const block of blocks) expect(block).toMatch(/^.{40,300}$/);
});

test('GPT-6 Astra has its own block in place of its family’s, also behind an alias', () => {
  expect(calibrationFor('openai/gpt-6-astra')).toContain('[omh calibration: gpt-6-astra]');
  expect(calibrationFor('deployment-7', 'gpt-6-astra')).toBe(calibrationFor('gpt-6-astra'));
});

test.each(['phi4', 'solaris-7b', 'openai-gpt-image-2', 'constructor'])(
  '%s has no known traits and gets no block',
  (id) => {
    expect(calibrationFor(id)).toBeNull();
  },
);

test.each([
  ['gpt-5.5', 'gpt-5.5-2026-04-23', true],
  ['anthropic/claude-haiku-4.5', 'claude-haiku-4-5-20251001', true],
  ['anthropic/claude-haiku-4.5', 'anthropic/claude-4.5-haiku-20251001', true],
  ['opus', 'claude-opus-5', true],
  ['gpt-5.4', 'gpt-5.4-mini', false],
  ['gpt-5.4', 'gpt-4.5', false],
  ['model-a', 'model-b', false],
])('%s answered as %s is the same model: %s', (asked, answered, same) => {
  expect(isSameModel(asked, answered)).toBe(same);
});
