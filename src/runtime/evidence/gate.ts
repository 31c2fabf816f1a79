import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isByProduct } from '../system/git/by-products.ts';
import { fileStamp, type Status } from '../system/git/status.ts';
import { pendingWork, readContent, setAside } from '../system/git/work.ts';
import type { Worktree } from '../system/git/worktree.ts';
import { readNotes } from '../system/git/worktree-notes.ts';
import type { Variables } from '../system/processes/environment.ts';
import { createQueue } from '../system/processes/queue.ts';
import { type CommandRequest, runCommand } from '../system/processes/run-command.ts';
import { readProjectFile } from '../system/project/project-file.ts';
import { fingerprintEnvironment } from './fingerprint.ts';
import { findMaskedExit } from './masked-exit.ts';
import type { Receipt } from './receipt.ts';
import { readTestOutput } from './test-output.ts';

const MAX_NAMES = 1000;

export interface GateRequest extends Omit<CommandRequest, 'cwd'> {
  readonly worktree: Worktree;
  /** The set-up command that prepared the worktree. It is part of the environment. */
  readonly setup?: string | null;
  /** Waits for this process's other serial gates, for suites that share a fixed port or a database. */
  readonly serial?: boolean;
  /** One of these is returned, and nothing runs, if its tree, command and environment all match. */
  readonly reusable?: readonly Receipt[];
}

const inTurn = createQueue();

/** ELF and Mach-O, which is how a compiler's output is told from a script without an extension. */
function isCompiled(path: string): boolean {
  try {
    const [file, magic] = [openSync(path, 'r'), Buffer.alloc(4)];
    try {
      readSync(file, magic);
    } finally {
      closeSync(file);
    }
    return ['7f454c46', 'cffaedfe', 'cafebabe'].includes(magic.toString('hex'));
  } catch {
    return false;
  }
}

const stampsOf = (worktree: Worktree, { entries }: Status): Map<string, string> =>
  new Map(entries.map(({ path }) => [path, fileStamp(worktree, path)]));

/** A module path that points into the user's checkout would have their code tested in place of the lane's. */
function relocatedSearchPaths(worktree: Worktree): Variables {
  const { source } = readNotes(worktree);
  const relocate = (folder: string): string =>
    `${folder}/`.startsWith(`${source}/`) ? worktree.root + folder.slice(source.length) : folder;
  const names = ['PYTHONPATH', 'NODE_PATH'].filter((name) => process.env[name]);
  return Object.fromEntries(
    names.map((name) => [name, (process.env[name] ?? '').split(delimiter).map(relocate).join(delimiter)]),
  );
}

/** An editable Python install points at the user's checkout too, from a file that comes later on the path. */
function withOwnPackagesFirst({ root }: Worktree, variables: Variables): Variables {
  if (!['pyproject.toml', 'setup.py', 'setup.cfg'].some((name) => existsSync(join(root, name)))) return variables;
  const source = join(root, 'src');
  const holdsPackages = existsSync(source) && !existsSync(join(source, '__init__.py'));
  const folders = [variables.PYTHONPATH, holdsPackages && source, root];
  return { ...variables, PYTHONPATH: folders.filter(Boolean).join(delimiter) };
}

function gateVariables(worktree: Worktree): Variables {
  const isCrate = existsSync(join(worktree.root, 'Cargo.toml'));
  return {
    // Without it, some runners watch for changes and never end.
    CI: process.env.CI ?? 'true',
    // The user's Cargo config may name a folder that all builds share.
    ...(isCrate && { CARGO_TARGET_DIR: join(worktree.root, 'target') }),
    ...withOwnPackagesFirst(worktree, relocatedSearchPaths(worktree)),
  };
}

/** Sets the gate's by-products aside, so that no later commit takes them, and returns whatever else changed. */
async function settleChanges(worktree: Worktree, before: ReadonlyMap<string, string>): Promise<string[]> {
  const status = await pendingWork(worktree);
  const after = stampsOf(worktree, status);
  const byProducts = status.entries
    .filter(({ path, untracked }) => untracked && !before.has(path))
    .map(({ path }) => path)
    .filter((path) => isByProduct(path) || isCompiled(join(worktree.root, path)));
  await setAside(worktree, byProducts);
  for (const path of byProducts) after.delete(path);
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort();
}

async function observe(request: GateRequest): Promise<Receipt> {
  const { worktree, command, logPath, reusable = [] } = request;
  const content = await readContent(worktree);
  const { tree } = content;
  const environment = fingerprintEnvironment(worktree, content.ignored, request);
  const earlier = reusable.find(
    (receipt) =>
      receipt.tree === tree &&
      receipt.command === command &&
      receipt.environment === environment &&
      receipt.ending === 'exited' &&
      receipt.changedDuring.length === 0,
  );
  if (earlier) return earlier;

  const before = stampsOf(worktree, content);
  const masked = findMaskedExit(command, worktree.root);
  const variables = { ...gateVariables(worktree), ...request.variables };
  const startedAt = new Date().toISOString();
  const { ending, exitCode, durationMs } = await runCommand({ ...request, cwd: worktree.root, variables });
  const changedDuring = await settleChanges(worktree, before);
  // Without the worktree's path, a test has the same name on the base as in a lane.
  const output = readFileSync(logPath, 'utf8').replaceAll(`${worktree.root}/`, '');
  const { counts, failing } = readTestOutput(output, (path) => readProjectFile(worktree.root, path));
  return {
    version: 1,
    command,
    tree,
    environment,
    ending,
    exitCode,
    counts,
    failing: failing.slice(0, MAX_NAMES),
    masked,
    changedDuring: changedDuring.slice(0, MAX_NAMES),
    log: logPath,
    startedAt,
    durationMs,
  };
}

/** Runs a gate on a worktree's files as they are, and records what happened. `judgeReceipt` says what that proves. */
export function runGate(request: GateRequest): Promise<Receipt> {
  return request.serial ? inTurn(() => observe(request)) : observe(request);
}
