import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { encodeModel, modelPath } from '../src/runtime/models/complexity/model.ts';
import { accuracyOf, crossValidate, type Outcome, outcomesOf } from './complexity/evaluate.ts';
import { heldOutRequests, readLexicon, trainingRequests } from './complexity/sources.ts';
import { train } from './complexity/train.ts';

const { values: flags } = parseArgs({
  options: { 'cross-validate': { type: 'boolean' }, misses: { type: 'boolean' }, 'held-out': { type: 'boolean' } },
});

function printAccuracy(name: string, outcomes: readonly Outcome[]): void {
  const korean = ({ text }: Outcome): boolean => /[가-힣]/.test(text);
  const parts = { all: outcomes, English: outcomes.filter((one) => !korean(one)), Korean: outcomes.filter(korean) };
  for (const [language, part] of Object.entries(parts)) {
    const { requests, right, deep, deepScoredLight } = accuracyOf(part);
    const share = ((100 * right) / requests).toFixed(1);
    console.log(
      `${name}, ${language}: ${right}/${requests} right (${share}%), ${deepScoredLight}/${deep} deep as light`,
    );
  }
}

const requests = trainingRequests();
const lexicon = readLexicon();
const model = train(requests, lexicon);
writeFileSync(modelPath(), encodeModel(model));
console.log(
  `Trained on ${requests.length} requests: ${model.keys.length} features, ${lexicon.phrases.length} phrases.`,
);

if (flags['cross-validate']) {
  const outcomes = crossValidate(requests, lexicon);
  const misses = flags.misses ? outcomes.filter(({ tier, scored }) => tier !== scored) : [];
  for (const { tier, scored, text } of misses) console.log(`${tier} as ${scored}: ${text}`);
  printAccuracy('Cross-validation', outcomes);
}
// Held-out misses are never listed: whoever reads them starts tuning to them.
if (flags['held-out']) printAccuracy('Held out', outcomesOf(heldOutRequests(), model));
