import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';

export function wholeNumber(flag: string, value: string, most: number): number {
  if (/^[1-9]\d*$/.test(value) && Number(value) <= most) return Number(value);
  throw new InputError(`${flag} cannot be "${plainLine(value)}".`, `Give a whole number from 1 to ${most}.`);
}
