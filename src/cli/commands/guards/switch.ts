import { personAtShell } from '../../../runtime/base/consent.ts';
import { InputError } from '../../../runtime/base/errors.ts';
import { didYouMean } from '../../../runtime/base/text/words.ts';
import { GUARD_NAMES } from '../../../runtime/guards/catalog.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting } from '../../settings.ts';

export function switchTo(on: boolean): { run(invocation: Invocation): Promise<void> } {
  return {
    async run({ args: [word = ''], flags }) {
      const name = GUARD_NAMES.find((each) => each === word);
      if (!name) {
        const cause = `There is no guard named "${word}".${didYouMean(word, GUARD_NAMES)}`;
        throw new InputError(cause, `The guards are: ${GUARD_NAMES.join(', ')}.`);
      }
      await changeSetting(`guards.${name}`, on ? 'on' : 'off', personAtShell());
      report(flags, { name, on }, () => `${name} is ${on ? 'on' : 'off'}.`);
    },
  };
}
