import { type Lexicon, readAsk } from '../../src/runtime/models/complexity/features.ts';
import { KINDS } from '../../src/runtime/models/complexity/labels.ts';
import { type Model, QUESTIONS, WEIGHT_STEP } from '../../src/runtime/models/complexity/model.ts';
import { passageOf } from '../../src/runtime/models/complexity/words.ts';
import { type Example, fitLogistic } from './logistic.ts';
import type { LabelledRequest } from './sources.ts';

const TIER_PENALTY = 1;
const KIND_PENALTY = 0.3;

type Row = LabelledRequest & Omit<Example, 'positive'>;

export function train(requests: readonly LabelledRequest[], lexicon: Lexicon): Model {
  const read = requests.map((request) => ({ request, ...readAsk(passageOf(request.text).ask, lexicon) }));
  const keys = Uint32Array.from(new Set(read.flatMap(({ features }) => features.map(({ key }) => key)))).sort();
  const positions = new Map([...keys].map((key, position) => [key, position]));
  const rows = read.map(({ request, features }) => ({
    ...request,
    positions: features.map(({ key }) => positions.get(key) ?? 0),
    values: features.map(({ value }) => value),
  }));
  const columns = [...fitTiers(rows, keys.length), ...fitKinds(rows, keys.length)];
  const weights = Int8Array.from({ length: keys.length * QUESTIONS.length }, (_, at) => {
    const weight = columns[at % QUESTIONS.length]?.[Math.floor(at / QUESTIONS.length)] ?? 0;
    return Math.max(-127, Math.min(127, Math.round(weight / WEIGHT_STEP)));
  });
  return { lexicon, keys, weights };
}

/** Each of the two boundaries has weights of its own on top of shared ones, so that what one learns helps the other. */
function fitTiers(rows: readonly Row[], size: number): Float64Array[] {
  const at = (boundary: number, { positions, values }: Row, positive: boolean): Example => ({
    positions: [...positions, ...positions.map((position) => position + boundary * size)],
    values: [...values, ...values],
    positive,
  });
  const examples = rows.flatMap((row) => [at(1, row, row.tier !== 'light'), at(2, row, row.tier === 'deep')]);
  const fitted = fitLogistic(examples, 3 * size, TIER_PENALTY);
  return [1, 2].map((boundary) =>
    fitted.slice(0, size).map((shared, position) => shared + (fitted[position + boundary * size] ?? 0)),
  );
}

/** Light work goes to `quick` whatever its kind, so it has nothing to teach here. */
function fitKinds(rows: readonly Row[], size: number): Float64Array[] {
  const relevant = rows.filter(({ tier }) => tier !== 'light');
  return KINDS.map((kind) =>
    fitLogistic(
      relevant.map(({ positions, values, kind: own }) => ({ positions, values, positive: own === kind })),
      size,
      KIND_PENALTY,
    ),
  );
}
