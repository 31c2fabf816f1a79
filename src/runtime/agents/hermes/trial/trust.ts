import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { OmhError } from '../../../base/errors.ts';
import { readJsonFile, writeJsonFile } from '../../../base/files/json-file.ts';
import type { HermesInstallation } from '../../../hermes/installation.ts';
import type { Hermes } from '../../../hermes/programs.ts';
import { MAESTRO_OWNERS } from '../../../models/owners.ts';
import { identifyProcess, isAlive } from '../../../system/processes/identity.ts';
import { VENDOR_AGENTS } from '../../vendor-agents.ts';
import { canUsePrivateCopy, hermesForLanes } from '../private-copy.ts';
import { keepTrial, keptTrial, type TrialRecord, trialPath, whyUnsafe } from './record.ts';

const LOOK_AGAIN_MS = 100;

/** Lanes that start together share one trial. */
const underWay = new Map<string, Promise<TrialRecord>>();

/** Tries this build, and keeps the result unless it may have been the machine's doing. */
export function tryAgain(installation: HermesInstallation): Promise<TrialRecord> {
  const key = trialPath(installation);
  const trial = underWay.get(key) ?? joinOrRun(installation).finally(() => underWay.delete(key));
  underWay.set(key, trial);
  return trial;
}

/** A chat begins the trial ahead of need, so a run may find one under way in another process. */
async function joinOrRun(installation: HermesInstallation): Promise<TrialRecord> {
  const claim = `${trialPath(installation)}.running`;
  if (isClaimed(claim)) {
    while (isClaimed(claim)) await sleep(LOOK_AGAIN_MS);
    const theirs = keptTrial(installation);
    if (theirs) return theirs;
  }
  writeJsonFile(claim, identifyProcess(process.pid) ?? {});
  try {
    const { record, isConclusive } = await (await import('./run.ts')).runTrial(installation);
    if (isConclusive) keepTrial(installation, record);
    return record;
  } finally {
    rmSync(claim, { force: true });
  }
}

function isClaimed(claim: string): boolean {
  try {
    const holder = readJsonFile(claim, z.object({ pid: z.number(), started: z.string() }));
    return holder !== null && isAlive(holder);
  } catch {
    return false;
  }
}

export async function trialOf(installation: HermesInstallation): Promise<TrialRecord> {
  return keptTrial(installation) ?? tryAgain(installation);
}

/** Throws unless lanes may run on a build with this result, and then offers what does work. */
export async function requireTrust(hermes: Hermes, record: TrialRecord): Promise<TrialRecord> {
  const cause = whyUnsafe(record);
  if (!cause) return record;
  const others = await Promise.all(MAESTRO_OWNERS.map(async (owner) => (await VENDOR_AGENTS[owner]()).probe()));
  const ways = [
    ...others.flatMap(({ owner, problem }) =>
      problem ? [] : `Give the work to ${owner}, with \`--owner ${owner}\` or \`owner: ${owner}\` in a plan.`,
    ),
    ...(canUsePrivateCopy(hermes)
      ? ["Run lanes on omh's own Hermes: `omh coding settings hermes privateCopy on`."]
      : []),
    'A later omh may know this Hermes: `omh update`. `omh doctor trial` tries it again.',
  ];
  throw new OmhError(cause, ways.join('\n'));
}

/** A build that has not been tried yet passes here. Its first lane waits for the trial, beside the run's set-up. */
export async function refuseIfKnownUnsafe(): Promise<void> {
  const hermes = await hermesForLanes();
  const record = keptTrial(hermes.installation);
  if (record) await requireTrust(hermes, record);
}

/** Keeps, for `omh doctor`, why a real lane was stopped as unwatched. A lane that finishes clears it. */
export function noteUnwatched(installation: HermesInstallation, record: TrialRecord, cause: string | undefined): void {
  if (record.unwatched !== cause) keepTrial(installation, { ...record, unwatched: cause });
}
