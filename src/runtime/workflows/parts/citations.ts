import * as z from 'zod';
import type { PastResult } from '../../engine/graph/expander.ts';
import type { Flow } from '../flow/workflow.ts';
import { words } from './prose.ts';

const PLACE = /^(.+?)(?::|#L)(\d+)(?:[-–]L?(\d+)|:\d+)?$/;

export const sources = z.array(words.describe('path:line from the repository root, or a URL that you fetched')).max(20);

/** Why a source does not count, or null when it does: the lane's own tree has that line, or omh saw it fetch that page. */
function sourceProblem(flow: Flow, lane: PastResult, source: string): string | null {
  if (/^https?:\/\//i.test(source)) {
    const fetched = lane.toolCalls.flatMap((call) => call.fetched ?? []);
    return fetched.some((url) => pageOf(url) === pageOf(source)) ? null : `${source} was never fetched`;
  }
  const [, path, first, last = first] = PLACE.exec(source.trim()) ?? [];
  if (!path) return `${source} names no line`;
  const text = flow.readFile(path, lane.commit);
  if (text === null) return `${path} does not exist`;
  const lines = text === '' ? 0 : text.replace(/\n$/, '').split('\n').length;
  const exists = Number(first) >= 1 && Number(first) <= Number(last) && Number(last) <= lines;
  return exists ? null : `${source} is not in the file, which ends at line ${lines}`;
}

/** Parts a lane's claims into those whose every source checks out, and the rest with the reason. */
export function checkSources<Claim extends { readonly sources: readonly string[] }>(
  flow: Flow,
  lane: PastResult,
  claims: readonly Claim[],
): { sound: Claim[]; unsound: (Claim & { problem: string })[] } {
  const checked = claims.map((claim) => {
    const problems = claim.sources.flatMap((source) => sourceProblem(flow, lane, source) ?? []);
    return { claim, problem: claim.sources.length === 0 ? 'it has no source' : problems.join('; ') };
  });
  return {
    sound: checked.filter(({ problem }) => !problem).map(({ claim }) => claim),
    unsound: checked.filter(({ problem }) => problem).map(({ claim, problem }) => ({ ...claim, problem })),
  };
}

function pageOf(url: string): string {
  return (URL.canParse(url) ? new URL(url).href : url).replace(/#.*/s, '').replace(/\/$/, '');
}
