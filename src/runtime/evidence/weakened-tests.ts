import { basename, join } from 'node:path';
import { plainLine } from '../base/text/plain-text.ts';
import { changedFiles, type FileChange, SUBMODULE_MODE } from '../system/git/changes.ts';
import { readBlobs } from '../system/git/commits.ts';
import { type Checkout, git, splitFields } from '../system/git/git.ts';
import { type Manifest, parseManifest } from '../system/project/package-scripts.ts';
import { calledScripts, type GateReach, gateScripts, runnerSettings } from './runner-config.ts';
import { findTestEdit, type TestEdit } from './test-edits.ts';

/** A change that could turn a gate green without making the code right. A person decides whether it did. */
export interface Weakening {
  readonly kind: TestEdit['kind'] | 'runner-config';
  readonly path: string;
  /** A whole sentence that names the path. */
  readonly reason: string;
}

const TEST_FILE =
  /(?:^|\/)(?:tests?|__tests__|__snapshots__|testdata|e2e)\/|(?:^|\/)(?:test[_-][^/]*|tests?|conftest|[^/]*(?:[._-](?:test|spec)|[a-z]Tests?))\.(?:[cm]?[jt]sx?|py|go|rs|rb|sh|java|kt|cs|swift|c|cc|cpp|php|exs)$/;
const MAX_PARSED_CHARACTERS = 1024 * 1024;

const isTestFile = (path: string): boolean => TEST_FILE.test(path) && !/(?:^|\/)README[^/]*$/i.test(path);

/** Each pass may find scripts that lead to further folders, whose manifests the next pass reads. */
async function reachOf(checkout: Checkout, commit: string, command: string): Promise<GateReach> {
  const manifests = new Map<string, Manifest>();
  for (;;) {
    const wanted = new Set<string>();
    const scripts = calledScripts(command, (folder) => {
      if (!manifests.has(folder) && !/^(?:\.\.|\/)|\n/.test(folder)) wanted.add(folder);
      return manifests.get(folder) ?? {};
    });
    if (wanted.size === 0) return { command, scripts };
    const texts = await readBlobs(
      checkout,
      [...wanted].map((folder) => `${commit}:${join(folder, 'package.json')}`),
    );
    for (const [at, folder] of [...wanted].entries()) manifests.set(folder, parseManifest(texts[at] ?? null));
  }
}

function testFileEdit(
  { kind, path, before, after }: FileChange,
  oldText: string,
  newText: string,
  inline: boolean,
): TestEdit | null {
  if (!inline && kind === 'deleted') return { kind, detail: 'this test file was deleted' };
  if (!inline && kind === 'renamed')
    return { kind: 'changed', detail: `this test file was moved from ${before?.path}` };
  const opaque = before?.mode !== after?.mode || Math.max(oldText.length, newText.length) > MAX_PARSED_CHARACTERS;
  if (!inline && opaque) return { kind: 'changed', detail: 'this test file was changed' };
  return findTestEdit(path, oldText, newText, inline);
}

/** What the work between two commits did to existing tests and to the way they are run. New tests are not listed. */
export async function findWeakenedTests(
  checkout: Checkout,
  { from, to, gates }: { readonly from: string; readonly to: string; readonly gates: readonly string[] },
): Promise<Weakening[]> {
  const [changes, reach] = await Promise.all([
    changedFiles(checkout, from, to),
    reachOf(checkout, to, gates.join('\n')),
  ]);
  const settingsOf = runnerSettings(reach);
  const checkers = gateScripts(reach);
  const wasTest = ({ before }: FileChange): boolean =>
    !!before && (isTestFile(before.path) || checkers.includes(before.path));
  const suspects = changes.filter(
    (change) =>
      (change.before ?? change.after)?.mode !== SUBMODULE_MODE &&
      (wasTest(change) ||
        change.before?.path.endsWith('.rs') ||
        settingsOf(change.before?.path ?? change.path) ||
        settingsOf(change.path)),
  );
  const texts = await readBlobs(
    checkout,
    suspects.flatMap(({ before, after }) => [before?.blob ?? '-', after?.blob ?? '-']),
  );
  let baseHasTests: boolean | undefined;

  const found: Weakening[] = [];
  for (const [at, change] of suspects.entries()) {
    const { path, before } = change;
    const [oldText, newText] = [texts[2 * at] ?? '', texts[2 * at + 1] ?? ''];
    const report = (kind: Weakening['kind'], detail: string): number =>
      found.push({ kind, path, reason: plainLine(`${path}: ${detail}.`) });
    const [oldSettings, newSettings] = [
      settingsOf(before?.path ?? path)?.(oldText) ?? '',
      settingsOf(path)?.(newText) ?? '',
    ];
    if (oldSettings !== newSettings) {
      // A project's first tests bring their runner's settings with them.
      baseHasTests ??= splitFields(await git(checkout, ['ls-tree', '-r', '-z', '--name-only', from])).some(isTestFile);
      const isManifest = basename(path) === 'package.json';
      const isNewPackage = isManifest && !before && path !== 'package.json';
      if (oldSettings || (baseHasTests && !isNewPackage)) {
        report(
          'runner-config',
          `the ${isManifest ? 'test script or its settings' : 'settings of the test runner'} changed`,
        );
      }
    } else if (wasTest(change) || before?.path.endsWith('.rs')) {
      const edit = testFileEdit(change, oldText, newText, !wasTest(change));
      if (edit) report(edit.kind, edit.detail);
      else if (checkers.includes(path) && !isTestFile(path))
        report('runner-config', 'the gate runs this script, and it changed');
    }
  }
  return found;
}
