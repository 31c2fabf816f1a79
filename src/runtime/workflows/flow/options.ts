import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import type { OptionName } from '../option-help.ts';

const count = (most: number) => {
  const error = `a whole number from 1 to ${most}`;
  return z.coerce.number({ error }).int(error).min(1, error).max(most, error);
};
const text = z.string().trim().min(1, 'a value');
const stage = z.enum(['research', 'interview', 'qa', 'review'], 'some of research, interview, qa and review');

const schema = z
  .object({
    rounds: count(100),
    lanes: count(16),
    against: text,
    rules: text,
    backlog: text,
    bench: text,
    skip: z.preprocess((value) => String(value).split(/\s*,\s*/), z.array(stage)),
    'pause-at': z.enum(['low', 'medium', 'high'], 'low, medium or high'),
  } satisfies Record<OptionName, z.ZodType>)
  .partial();

export type Options = z.output<typeof schema>;
export type GivenOptions = Partial<Record<OptionName, string>>;

export function readOptions(given: GivenOptions): Options {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const name = issue?.path[0] as OptionName;
  throw new InputError(`--${name} is "${plainLine(given[name] ?? '')}".`, `Give it ${issue?.message}.`);
}
