import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { InputError, OmhError } from '../../../runtime/base/errors.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { omhCommand } from '../../../runtime/base/paths.ts';
import { readSettings, writeSettings } from '../../../runtime/base/settings.ts';
import { cancel, findRun } from '../../../runtime/engine/control.ts';
import { listRuns } from '../../../runtime/engine/store.ts';
import { untilRest } from '../../../runtime/engine/wait.ts';
import { inspectHermes } from '../../../runtime/hermes/installation.ts';
import { demoScript, GOAL } from '../../../runtime/lifecycle/demo/script.ts';
import { type Stage, setStage } from '../../../runtime/lifecycle/demo/stage.ts';
import { themeFiles } from '../../../themes/catalog.ts';
import type { Invocation } from '../../command.ts';
import { hasTerminal } from '../../framed.ts';
import { obtainHermes } from '../../obtain-hermes.ts';
import { progress } from '../../output.ts';
import { runUnframed } from '../../run-unframed.ts';

const THINKING_MS = 900;

export async function run({ flags }: Invocation): Promise<number> {
  if (callingChat()) throw new InputError('The demo needs a window of its own.', 'Run `omh demo` in a shell.');
  const hermes = await inspectHermes(await obtainHermes(flags.yes ?? false));
  if (!hermes.root) throw new OmhError(`${hermes.executable} is not Hermes Agent.`, 'Set OMH_HERMES to the real one.');
  const watched = hasTerminal() && !flags.json;
  const stage = await setStage(hermes, demoScript(watched ? THINKING_MS : 0));
  let exitCode: number;
  try {
    stepOnto(stage);
    exitCode = await (watched
      ? (await import('./demo-on-screen.ts')).play(stage, hermes)
      : playUnwatched(stage, flags.json));
  } finally {
    await endRuns(stage);
    await stage.remove();
  }
  return watched ? process.exit(exitCode) : exitCode;
}

/** From here on this process, too, knows only the throwaway home. The user's look and hotkey come along. */
function stepOnto({ env, hermesHome }: Stage): void {
  const settings = readSettings();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  const shipped = themeFiles(hermesHome).some(({ name }) => name === settings.theme);
  writeSettings({ ...settings, theme: shipped ? settings.theme : '' });
}

function playUnwatched({ env, project }: Stage, json = false): Promise<number> {
  progress('Scripted demo: Hermes, git and the tests are real; the model and its prices are made up.\n');
  const [program, ...args] = omhCommand('run', '--goal', GOAL, '--yes', ...(json ? ['--json'] : []));
  return runUnframed({ program, args, env, cwd: project });
}

/** Runs outlive their window, and these must not outlive their home. */
async function endRuns({ env }: Stage): Promise<void> {
  if (process.env.HOME !== env.HOME) return;
  const log = new EventLog();
  for (const { id } of listRuns(log)) {
    const run = findRun(log, id);
    cancel(run);
    await untilRest(run);
  }
  log.close();
}
