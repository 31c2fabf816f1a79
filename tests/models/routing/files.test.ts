import { expect, test } from 'vitest';
import { InputError } from '../../../src/runtime/base/errors.ts';
import { loadRouting } from '../../../src/runtime/models/routing/settings.ts';
import { sandbox } from '../../support/test-sandbox.ts';
import { ORIGINAL_FILES, routingPath, writeHermesConfig, writeRouting } from './routing-files.ts';

function loadSavedAs(save: (text: string) => string | Uint8Array) {
  writeRouting(sandbox(), Object.fromEntries(Object.entries(ORIGINAL_FILES).map(([name, text]) => [name, save(text)])));
  return loadRouting();
}

test('the original’s files open unchanged', () => {
  const routing = loadSavedAs((text) => text);
  expect(routing.chains.hermes.get('quick')).toEqual([
    { model: 'gpt-5.6-luna', effort: 'low' },
    { model: 'house-coder', effort: null },
    { model: 'claude-haiku-4-5', effort: null },
  ]);
  expect(routing.chains.hermes.has('simple-work')).toBe(true);
  expect(routing.chains.codex.get('deep')?.[0]).toEqual({ model: 'gpt-5.6-sol', effort: 'max' });
  expect(routing.aliases.get('house-coder')).toEqual({ provider: 'work', model: 'team/coder-v2' });
  expect(routing.providers.get('work')).toBe('zai');
  expect(routing.excludedProviders).toEqual(['openrouter']);
  expect(routing.preferredModels.get('claude-code')).toBe('sonnet');
});

test.each<[string, (text: string) => string | Uint8Array]>([
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  [
    'capitals',
    (text) =>
      text.replace(/"(quick|deep|low|max|codex|claude-code|anthropic|work|zai)"/g, (word) => word.toUpperCase()),
  ],
])('files saved with %s read the same', (_, save) => {
  expect(loadSavedAs(save)).toEqual(loadSavedAs((text) => text));
});

test.each([
  ['model-chains.json', '4-5" }', '4-5" },', /:8:5: not valid JSON/],
  ['model-chains.json', '"quick"', '"quik"', /:4:5: categories\.quik: .*Did you mean "quick"/],
  ['model-chains.json', '"simple-work"', '"Quick"', /:9:5: categories\.Quick: appears twice/],
  ['model-chains.json', '"low"', '"lwo"', /:5:\d+: categories\.quick\[0\]\.reasoning_effort: .*Did you mean "low"/],
  ['model-chains.json', '"model"', '"Model"', /:5:9: categories\.quick\[0\]\.Model: unknown key.*"model"/],
  ['model-chains.json', '"house-coder"', '"--help"', /:6:9: categories\.quick\[1\]\.model: must be an id/],
  ['model-chains.json', /\[\{.*\}\]/, '[]', /:9:5: categories\.simple-work: needs at least one model/],
  ['model-chains.json', '/v1', '/v2', /:2:3: schema_version: must be "mixture_chain_overrides\/v1"/],
  ['model-chains.json', /[\s\S]*/, '', /is empty/],
  ['model-providers.json', '"provider": "work", ', '', /:4:5: models\.house-coder\.provider: is missing/],
  ['model-providers.json', '"work"', '"work."', /:4:\d+: models\.house-coder\.provider: must be an id/],
  ['providers.json', '"zai"', '"zia"', /:3:\d+: providers\.work: "zia" is none of/],
  ['model-prices.json', ': 4 ', ': -4 ', /:5:\d+: models\.glm-5\.3\.output_per_mtok: cannot be negative/],
  ['model-prices.json', ': 4 ', ': "4" ', /:5:\d+: models\.glm-5\.3\.output_per_mtok: .*expected number/],
  ['category-maestro.json', '"model_id"', '"model"', /:4:\d+: profiles\.codex\.deep\[0\]\.model: unknown key/],
  ['dispatch-models.json', '"sonnet"', '"two words"', /:3:\d+: profiles\.claude-code: must be/],
])('%s with %s as %j is refused at its place', (name, from, to, place) => {
  const box = sandbox();
  writeRouting(box, { [name]: ORIGINAL_FILES[name]?.replace(from, to) ?? '' });
  expect(loadRouting).toThrow(InputError);
  expect(loadRouting).toThrow(routingPath(box, name));
  expect(loadRouting).toThrow(place);
});

test('a Hermes config that does not parse is named too', () => {
  writeHermesConfig(sandbox(), 'model:\n  default: a\n provider: b\n');
  expect(loadRouting).toThrow(/config\.yaml:3:\d+: not valid YAML/);
});
