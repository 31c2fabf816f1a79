import { InputError } from '../../../runtime/base/errors.ts';
import { builtInWorkflow } from '../../../runtime/workflows/directory.ts';
import { saveWorkflow } from '../../../runtime/workflows/saved.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export function run({ args: [name = '', plan = ''], flags }: Invocation): void {
  const builtIn = builtInWorkflow(name);
  if (builtIn) throw new InputError(`"${name}" names the built-in ${builtIn.name}.`, 'Choose another name.');
  const path = saveWorkflow(name, plan);
  report(flags, { name, path }, () => `Saved as ${path}. Start it with \`omh ulw ${name}\`.`);
}
