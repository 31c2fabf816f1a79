import { InputError } from '../../../runtime/base/errors.ts';
import { didYouMean } from '../../../runtime/base/text/words.ts';
import { GUARD_NAMES, switchGuard } from '../../../runtime/guards/switches.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function switchTo(on: boolean): { run(invocation: Invocation): void } {
  return {
    run({ args: [word = ''], flags }) {
      const name = GUARD_NAMES.find((each) => each === word);
      if (!name) {
        const cause = `There is no guard named "${word}".${didYouMean(word, GUARD_NAMES)}`;
        throw new InputError(cause, `The guards are: ${GUARD_NAMES.join(', ')}.`);
      }
      switchGuard(name, on);
      report(flags, { name, on }, () => `${name} is ${on ? 'on' : 'off'}.`);
    },
  };
}
