import { expect, test } from 'vitest';
import type { HookPayloads } from '../../../src/runtime/hermes/bridge/hooks.ts';
import { priceHermesCall } from '../../../src/runtime/models/cost/prices.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { ORIGINAL_FILES, writeRouting } from '../routing/routing-files.ts';

const MILLION_EACH = { input_tokens: 1e6, output_tokens: 1e6, cache_read_tokens: 1e6, cache_write_tokens: 0 };
const UNKNOWN = { usd: null, source: 'unknown' };

const costOf = (response: object) =>
  priceHermesCall({
    model: 'glm-5.3',
    response_model: null,
    usage: MILLION_EACH,
    cost: { usd: 0, status: 'unknown' },
    ...response,
  } as HookPayloads['post_api_request']).cost;

test.each([
  ['Hermes’s zero for an unknown price is not free', { model: 'phi4' }, UNKNOWN],
  ['the file prices cached tokens at a tenth by default', {}, { usd: 5.1, source: 'estimated' }],
  [
    'a prefix, a date and capitals do not hide a price',
    { model: 'Z-AI/GLM-5.3-20260801' },
    { usd: 5.1, source: 'estimated' },
  ],
  ['a relative of a priced model has no price', { model: 'glm-5.3-flash' }, UNKNOWN],
  ['an alias’s price holds for its wire id', { model: 'team/coder-v2' }, { usd: 13, source: 'estimated' }],
  ['the provider’s figure comes first', { cost: { usd: 9, status: 'actual' } }, { usd: 9, source: 'reported' }],
  [
    'Hermes’s estimate comes before the file',
    { cost: { usd: 7, status: 'estimated' } },
    { usd: 7, source: 'estimated' },
  ],
  ['a subscription is not dollars', { cost: { usd: 0, status: 'included' } }, { usd: null, source: 'subscription' }],
  ['a negative estimate is no price', { model: 'auto', cost: { usd: -9, status: 'estimated' } }, UNKNOWN],
  ['a call without token counts is not free', { usage: null, cost: null }, UNKNOWN],
  [
    'a stand-in is not priced as the model asked for',
    { response_model: 'phi4', cost: { usd: 7, status: 'estimated' } },
    UNKNOWN,
  ],
])('%s', (_, response, cost) => {
  writeRouting(sandbox(), ORIGINAL_FILES);
  expect(costOf(response)).toEqual(cost);
});

test('the price file counts as soon as it is saved, and while it is broken calls are unpriced', () => {
  const box = sandbox();
  expect(costOf({})).toEqual(UNKNOWN);
  writeRouting(box, ORIGINAL_FILES);
  expect(costOf({}).usd).toBe(5.1);
  writeRouting(box, { 'model-prices.json': '{' });
  expect(costOf({})).toEqual(UNKNOWN);
});
