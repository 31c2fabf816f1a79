import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { GUARD_NAMES, GUARDS } from '../../../runtime/guards/catalog.ts';
import { recentBlocks } from '../../../runtime/guards/overrides.ts';
import { isOn } from '../../../runtime/guards/switches.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

const MAX_BLOCKS_SHOWN = 10;
const onOrOff = (on: boolean): string => (on ? 'on' : 'off');

export function run({ flags }: Invocation): void {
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
