import type { Command, Help } from 'commander';
import { wrapText } from '../runtime/base/text/wrap.ts';
import { widthOf } from './output.ts';

const HEADINGS: Readonly<Record<string, readonly string[]>> = {
  'Getting started:': ['demo', 'setup', 'doctor'],
  'Starting work:': ['run', 'ulw', 'workflows', 'coding'],
  'Following a run:': ['runs', 'show', 'accept', 'answer', 'steer', 'takeover', 'retry', 'resume', 'cancel'],
  'Finishing:': ['land', 'clean', 'cost'],
  'Your project:': ['trust', 'gate', 'guards', 'uml'],
  'What omh knows:': ['memory', 'habits', 'skills', 'embeddings'],
  'Settings and upkeep:': ['theme', 'settings', 'model-chains', 'eval', 'completions', 'update', 'uninstall'],
};
const ORDER = Object.values(HEADINGS).flat();

export const headingOf = (name: string): string | undefined =>
  Object.keys(HEADINGS).find((heading) => HEADINGS[heading]?.includes(name));

/** Commander's help, made to fit 80 columns: a list names each command, and its own help has the arguments. */
export const HELP_LAYOUT: Partial<Help> = {
  subcommandTerm: (command: Command) => command.name(),
  formatItem: (term, termWidth, description) =>
    wrapText(`  ${term.padEnd(termWidth)}  ${description}`, widthOf(process.stdout)),
};

/** Commander lists commands, and their headings, in the order in which they were defined. */
export function rankOf(name: string): number {
  return ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length;
}
