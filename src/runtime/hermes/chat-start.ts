import { join } from 'node:path';
import { readUserText } from '../base/files/user-text.ts';
import type { HermesInstallation } from './installation.ts';

/** Hermes's own flags that take the next word as their value. */
const TAKES_VALUE = /^(?:-[mtrscp]|--(?:model|provider|toolsets|resume|skills|continue|profile|usage-file|reasoning))$/;
const PRINTS_AND_EXITS = /^(?:-[zqhV]|--(?:oneshot|query|help|version)(?:=|$))/;
const NAMES_SESSION = /^(?:-[cr]|--(?:continue|resume))$/;

/** Whether these arguments open Hermes's chat, rather than a one-shot or a command such as `hermes model`. */
export function opensChat(args: readonly string[]): boolean {
  if (args.some((arg) => PRINTS_AND_EXITS.test(arg))) return false;
  // Hermes joins the words of an unquoted session name.
  const inSessionName = (at: number): boolean =>
    NAMES_SESSION.test(args.slice(0, at).findLast((arg) => arg.startsWith('-')) ?? '');
  const command = args.find(
    (arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? '') && !inSessionName(at),
  );
  return command === undefined || command === 'chat';
}

const NAMES_A_MODEL =
  /^\W?model:[ \t]*(?:[{\w]|["'][^"']|\r?\n(?:[ \t#].*\r?\n|\r?\n)*?[ \t]+(?:default|provider|base_url):[ \t]*["']?\w)/m;

/** True only when Hermes itself says so. In any doubt, Hermes starts and speaks for itself. */
export async function lacksModel(installation: HermesInstallation, home: string): Promise<boolean> {
  if (mayNameModel(home)) return false;
  const { askHermes } = await import('./programs.ts');
  const facts = await askHermes({ installation, home }, 'describe').catch(() => null);
  return (facts as { signedIn: boolean } | null)?.signedIn === false;
}

function mayNameModel(home: string): boolean {
  try {
    return NAMES_A_MODEL.test(readUserText(join(home, 'config.yaml')) ?? '');
  } catch {
    return true;
  }
}
