import { normalize } from 'node:path';
import { quoteText } from '../../base/text/quote.ts';
import { listNames } from '../../base/text/words.ts';
import { type Checkout, git, splitFields } from '../../system/git/git.ts';
import type { Release } from './releases.ts';

export const GATE_LABEL = '[OMH Gate]';

/** The tree that a name stands for, or null. */
export async function treeNamed(checkout: Checkout, name: string): Promise<string | null> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{tree}`];
  return (await git(checkout, args, { accept: [1, 128] })) || null;
}

/** A guard looks before the call runs, so what the same call edits first would go out unseen. */
export function editsFirst({ kind, editor }: Release): string | null {
  if (editor === null) return null;
  return `${GATE_LABEL} This call may change files (${quoteText(editor)}) before its ${kind}, and the gate must pass on what goes out. Make the ${kind} a terminal command of its own.`;
}

/** Given that the files on disk are proven: why this would still send out other content, or null. */
export async function sendsOtherContent(
  checkout: Checkout,
  release: Release,
  isProven: (tree: string) => boolean,
): Promise<string | null> {
  const { kind, args, earlier } = release;
  const differing = async (...against: string[]): Promise<string[]> =>
    splitFields(await git(checkout, ['diff', '--name-only', '-z', '--no-renames', ...against, '--']));

  if (kind === 'commit') {
    if (args.some((arg) => /^(?:-[a-ln-z]*a[a-z]*|--all)$/.test(arg))) return null;
    const [staged, unstaged] = await Promise.all([differing('--cached'), differing()]);
    const stale = staged.filter((path) => unstaged.includes(path) && !earlier.some((words) => adds(words, path)));
    if (stale.length === 0) return null;
    return `${GATE_LABEL} What is staged of ${listNames(stale)} is not what the gate ran on. Stage it again.`;
  }
  if (kind !== 'push') return null;
  const commitsFirst = earlier.some(([verb]) => verb === 'commit');
  const head = await treeNamed(checkout, 'HEAD');
  for (const source of sourcesOf(args)) {
    const tree = await treeNamed(checkout, source);
    if (tree === null || isProven(tree)) continue;
    if (tree === head && (commitsFirst || (await differing('HEAD')).length === 0)) continue;
    if ((await git(checkout, ['rev-list', '-n1', source, '--not', '--remotes', '--'])) === '') continue;
    return `${GATE_LABEL} ${source} holds other content than the gate passed on. Check it out with nothing uncommitted, and have the gate run there.`;
  }
  return null;
}

function adds([verb, ...args]: readonly string[], path: string): boolean {
  const covers = (arg: string): boolean =>
    /^(?:-[Au]|--all|\.)$/.test(arg) || `/${path}/`.includes(normalize(`/${arg}/`));
  return verb === 'add' && args.some(covers);
}

function sourcesOf(args: readonly string[]): string[] {
  if (args.some((arg) => arg === '--delete' || arg === '-d')) return [];
  const [, ...refspecs] = args.filter((arg) => !arg.startsWith('-'));
  if (refspecs.length === 0) return ['HEAD'];
  return refspecs.map((refspec) => refspec.replace(/^\+|:.*/g, '').replace(/.*[$`].*/, 'HEAD')).filter(Boolean);
}
