import { describeError, OmhError } from '../base/errors.ts';
import { plainLine } from '../base/text/plain-text.ts';
import type { Owner } from '../models/owners.ts';
import type { Capabilities } from './agent.ts';

export type Findings = Partial<Omit<Capabilities, 'version' | 'owner' | 'problem'>>;

/** Keeps all that `examine` learns. What it throws is the owner's problem. */
export async function probeOwner(
  owner: Owner,
  examine: (learn: (findings: Findings) => void) => Promise<void>,
): Promise<Capabilities> {
  const known = { executable: null, release: null, signedIn: false, billing: null, skills: [], models: [] };
  let problem: Capabilities['problem'] = null;
  try {
    await examine((findings) => Object.assign(known, findings));
  } catch (error) {
    problem =
      error instanceof OmhError
        ? { cause: error.message, fix: error.fix }
        : { cause: plainLine(describeError(error)), fix: `Check that ${owner} starts by itself, or reinstall it.` };
  }
  return { version: 1, owner, ...known, problem };
}
