import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digest } from '../../../base/digest.ts';
import { readJsonFile, writeJsonFile } from '../../../base/files/json-file.ts';
import { packagePath, statePath } from '../../../base/paths.ts';
import type { HermesInstallation } from '../../../hermes/installation.ts';

/** What the trial looks at. Without a part that has no `off`, no lane runs. Without another, only that is off. */
export const PARTS = {
  start: { title: 'a lane starts' },
  count: { title: 'calls are counted' },
  usage: { title: 'tokens are reported' },
  route: { title: 'a lane keeps to its model' },
  tools: { title: 'a lane has its own tools' },
  guard: { title: 'a guard blocks' },
  approval: { title: 'a dangerous command asks' },
  cap: { title: 'a cap stops a lane' },
  rejection: { title: 'a rejection is recognised', off: 'falling back to the next model' },
  resume: { title: 'a conversation resumes', off: 'resuming conversations' },
} as const satisfies Record<string, { title: string; off?: string }>;

export type Part = keyof typeof PARTS;

/** The folders of Hermes whose code a lane runs. */
const HERMES_CODE = ['agent', 'hermes_cli', 'tools', 'tui_gateway'];

const RECORD = z.object({
  version: z.literal(1),
  /** Stands for this build of Hermes together with this build of omh. */
  builds: z.string(),
  release: z.string().nullable(),
  at: z.number(),
  seconds: z.number(),
  /** What was seen in place of each part that failed. */
  faults: z.partialRecord(z.enum(Object.keys(PARTS) as Part[]), z.string()),
  /** Why omh stopped the latest real lane on this build, if it could not watch it. */
  unwatched: z.string().optional(),
});

export type TrialRecord = z.infer<typeof RECORD>;

export const trialPath = ({ root }: HermesInstallation): string =>
  statePath('cache', 'trials', `${digest(root).slice(0, 16)}.json`);

/** Null when this Hermes has not been tried, or it or omh has changed since. */
export function keptTrial(hermes: HermesInstallation): TrialRecord | null {
  try {
    const record = readJsonFile(trialPath(hermes), RECORD);
    return record?.builds === buildsOf(hermes) ? record : null;
  } catch {
    return null; // It is only a cache: the trial runs again.
  }
}

export function keepTrial(hermes: HermesInstallation, record: TrialRecord): void {
  writeJsonFile(trialPath(hermes), record);
}

/** Not the version, which a checkout keeps from one pull to the next. omh's program names its chunks by their hash. */
export function buildsOf({ root, runtime }: HermesInstallation): string {
  const hermes = root
    ? [...pythonIn(root, false), ...HERMES_CODE.flatMap((name) => pythonIn(join(root, name), true))]
    : [];
  const stamps = hermes.map((path) => statSync(path, { throwIfNoEntry: false })).map((it) => [it?.size, it?.mtimeMs]);
  const omh = [packagePath('dist', 'omh.js'), ...pythonIn(packagePath('plugin'), true)];
  return digest(
    runtime,
    hermes,
    stamps,
    omh.map((path) => readFileSync(path, 'utf8')),
  );
}

function pythonIn(dir: string, deep: boolean): string[] {
  if (!statSync(dir, { throwIfNoEntry: false })) return [];
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.name.endsWith('.py')) return path;
    return deep && entry.isDirectory() && !/^(__pycache__|node_modules)$/.test(entry.name) ? pythonIn(path, true) : [];
  });
}

const faultsOf = ({ faults }: TrialRecord) =>
  (Object.keys(PARTS) as Part[]).flatMap((part) => {
    const { title, off }: { title: string; off?: string } = PARTS[part];
    return faults[part] ? { title, off, seen: faults[part] } : [];
  });

export const nameOf = ({ release }: TrialRecord): string => (release ? `Hermes ${release}` : 'This Hermes');

/** Why no lane may run on this build. Null when one may. */
export function whyUnsafe(record: TrialRecord): string | null {
  const failed = faultsOf(record).filter(({ off }) => !off);
  const parts = failed.map(({ title, seen }) => `omh did not see that ${title}: ${seen}`);
  return failed.length > 0 ? `${nameOf(record)} failed omh's trial, so no lane runs on it. ${parts.join(' ')}` : null;
}

/** The lesser features that are off on this build. Null when none is. */
export function whatIsOff(record: TrialRecord): string | null {
  const features = faultsOf(record).flatMap(({ off }) => off ?? []);
  return features.length > 0 ? `off on ${nameOf(record)}: ${features.join(', ')}` : null;
}
