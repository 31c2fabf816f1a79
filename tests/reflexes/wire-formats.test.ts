import { expect, test } from 'vitest';
import { habits } from './support.ts';

test("on the Responses API too, a reflex answers in the model's place", async () => {
  const { box, save, allow } = habits();
  const config = (url) => ({
    model: { provider: 'wire', default: 'scripted', context_length: 200_000 },
    providers: { wire: { base_url: url, api_key: 'dummy', api_mode: 'codex_responses' } },
  });
  const model = await box.model(() => ({ text: 'From the model.' }), { config });
  save('motto', [{ end: 'From the reflex.' }], { on: { messages: ['our motto'] } });
  allow('motto');
  const [other, matched] = await Promise.all(['hello', 'our motto'].map((text) => box.omh(['--', '-z', text])));
  expect([other?.stdout, matched?.stdout]).toEqual(['From the model.', 'From the reflex.\n\n(omh reflex motto)']);
  expect(model.requests.map(({ path }) => path)).toEqual(['/v1/responses']);
});
