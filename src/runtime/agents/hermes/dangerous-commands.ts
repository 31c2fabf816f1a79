import * as z from 'zod';
import { describeError, OmhError } from '../../base/errors.ts';
import { askHermes, usersHermes } from '../../hermes/programs.ts';

/** For each command, why Hermes's own detector calls it dangerous, or null. Throws rather than guess. */
export async function explainDanger(commands: string[]): Promise<(string | null)[]> {
  if (commands.length === 0) return [];
  try {
    const verdicts = z.array(z.string().nullable()).length(commands.length);
    return verdicts.parse(await askHermes(await usersHermes(), 'explain-danger', commands));
  } catch (error) {
    throw new OmhError(
      `Hermes could not check the commands for danger: ${describeError(error)}`,
      'Run `omh doctor` to check the Hermes installation.',
    );
  }
}
