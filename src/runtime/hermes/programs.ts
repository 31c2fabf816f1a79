import { OmhError } from '../base/errors.ts';
import { packagePath } from '../base/paths.ts';
import { hermesHome } from './home.ts';
import { type HermesInstallation, inspectHermes, OFFLINE_ENV } from './installation.ts';
import { requireHermes } from './locate.ts';

const QUESTION_TIMEOUT_MS = 60_000;

/** The modules of `plugin/programs/`. */
type Program = 'lane' | 'baseline' | 'reflex' | 'probe' | 'ask';

/** A build of Hermes, and the home to run it in. The gateway does not choose a profile itself. */
export interface Hermes {
  readonly installation: HermesInstallation;
  readonly home: string;
}

export async function usersHermes(): Promise<Hermes> {
  return { installation: await inspectHermes(requireHermes()), home: hermesHome() };
}

/** The command that runs one of omh's programs inside Hermes's own Python. */
export function programCommand(
  { executable, runtime, root }: HermesInstallation,
  program: Program,
  ...args: string[]
): [string, ...string[]] {
  if (runtime && root) return [...runtime, packagePath('plugin', 'programs', 'start.py'), root, program, ...args];
  throw new OmhError(
    `omh cannot find the Python behind ${executable}, and a lane needs it.`,
    'Set OMH_HERMES to the `hermes` inside its virtual environment.',
  );
}

/** Puts one question to Hermes's own code, in a Python of its own. */
export async function askHermes(
  { installation, home }: Hermes,
  question: 'describe' | 'explain-danger',
  subject: unknown = null,
): Promise<unknown> {
  const { execa } = await import('execa');
  const [python, ...args] = programCommand(installation, 'ask', question);
  const env = { ...OFFLINE_ENV, HERMES_LAZY_INSTALL_TARGET: '', HERMES_HOME: home };
  const run = await execa(python, args, {
    input: JSON.stringify(subject),
    env,
    timeout: QUESTION_TIMEOUT_MS,
    reject: false,
  });
  if (run.failed) throw new Error(run.stderr.trim().split('\n').at(-1) || run.shortMessage);
  return JSON.parse(run.stdout.split('\n').at(-1) ?? '');
}
