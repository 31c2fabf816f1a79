import { plainText } from '../../../runtime/base/text/plain-text.ts';
import type { Invocation } from '../../command.ts';
import { reportVerbatim } from '../../output.ts';
import { libraryHere } from './library-here.ts';

export function run({ args: [name = ''], flags }: Invocation): void {
  const skill = libraryHere().get(name);
  reportVerbatim(flags, skill, () => plainText(`${skill.name}: ${skill.description}\n${skill.path}\n\n${skill.body}`));
}
