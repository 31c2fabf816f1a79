import { modelKey } from '../../base/text/model-ids.ts';
import { familyOf } from './models.ts';
import { shipped } from './shipped.ts';

/** A few sentences that answer the model's known traits. Its alias counts where its id names no known family. */
export function calibrationFor(model: string | null, alias?: string): string | null {
  if (process.env.OMH_CALIBRATION === 'off') return null;
  return (model && blockFor(model)) || (alias && blockFor(alias)) || null;
}

function blockFor(model: string): string | null {
  const { families, exact } = shipped('models');
  const key = modelKey(model).replace(/^openai-/, '');
  const name = Object.hasOwn(exact, key) ? key : familyOf(model);
  const sentences = name === null ? undefined : (exact[name] ?? families[name]?.calibration);
  return sentences ? `[omh calibration: ${name}] ${sentences.map(({ advice }) => advice).join(' ')}` : null;
}
