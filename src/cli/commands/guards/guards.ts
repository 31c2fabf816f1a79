import { personAtShell, requirePerson } from '../../../runtime/base/consent.ts';
import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { didYouMean } from '../../../runtime/base/text/words.ts';
import { GUARD_NAMES, GUARDS } from '../../../runtime/guards/catalog.ts';
import { allowOnce, recentBlocks } from '../../../runtime/guards/overrides.ts';
import { isOn } from '../../../runtime/guards/switches.ts';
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

const MAX_BLOCKS_SHOWN = 10;
const onOrOff = (on: boolean): string => (on ? 'on' : 'off');

export function listGuards({ flags }: Invocation): void {
  const guards = GUARD_NAMES.map((name) => ({ name, on: isOn(name), ...GUARDS[name] }));
  const blocks = recentBlocks().map(({ id, guard, call, at, allowed }) => ({ id, guard, call, at, allowed }));
  report(flags, { guards, blocks }, () => {
    const switches = guards.map(({ name, on, does, default: usual }) => {
      return `${name.padEnd(11)} ${onOrOff(on).padEnd(4)} ${does}${on === usual ? '' : ` (default: ${onOrOff(usual)})`}`;
    });
    const blocked = blocks
      .slice(0, MAX_BLOCKS_SHOWN)
      .map(
        ({ id, guard, call, allowed }) =>
          `  ${plainLine(`${id} ${guard}: ${call}`)}${allowed ? ' (allowed once)' : ''}`,
      );
    const heading = blocked.length > 0 ? ['', 'Blocked in the last hour; `omh guards allow ID` lets one through:'] : [];
    return [...switches, ...heading, ...blocked].join('\n');
  });
}

export function allowCall({ args: [wanted], flags }: Invocation): void {
  const { id, guard, call } = allowOnce(wanted, requirePerson('override a guard'));
  report(flags, { id, guard, call }, () =>
    plainLine(`Allowed once, past the ${guard} guard: ${call}. Ask for it again.`),
  );
}
