import { type Checkout, git, splitFields } from './git.ts';

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export interface FileVersion {
  readonly path: string;
  /** git's mode: 100644, 100755 (executable), 120000 (link) or 160000 (submodule). */
  readonly mode: string;
  readonly blob: string;
}

export interface FileChange {
  readonly kind: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Where the file is now, or was before it was deleted. */
  readonly path: string;
  readonly before: FileVersion | null;
  readonly after: FileVersion | null;
}

const KINDS: Readonly<Record<string, FileChange['kind']>> = { A: 'added', D: 'deleted', R: 'renamed' };

/** What differs between two commits or trees. */
export async function changedFiles(checkout: Checkout, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--find-renames', '--ignore-submodules=none', from, to];
  const fields = splitFields(await git(checkout, args));
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode = '', mode = '', oldBlob = '', blob = '', status = ''] = (fields[at++] ?? '').slice(1).split(' ');
    const kind = KINDS[status.charAt(0)] ?? 'modified';
    const oldPath = fields[at++] ?? '';
    const path = kind === 'renamed' ? (fields[at++] ?? '') : oldPath;
    changes.push({
      kind,
      path,
      before: kind === 'added' ? null : { path: oldPath, mode: oldMode, blob: oldBlob },
      after: kind === 'deleted' ? null : { path, mode, blob },
    });
  }
  return changes;
}

/** Every path that was written, which for a rename is both of its ends. */
export function touchedPaths(changes: readonly FileChange[]): string[] {
  return [...new Set(changes.flatMap(({ path, before }) => [before?.path ?? path, path]))].sort();
}

/** The patch between two commits, for a person to read. */
export function patchBetween(checkout: Checkout, from: string, to: string): Promise<string> {
  return git(checkout, ['-c', 'core.quotePath=false', 'diff-tree', '-r', '--patch', '--find-renames', from, to]);
}
