import { OmhError } from '../../base/errors.ts';
import type { Candidate, CandidateKind } from '../../knowledge/inbox/candidate.ts';
import type { Reviewer } from '../../knowledge/inbox/reviewer.ts';
import { memoryReviewer } from '../../knowledge/memory/memory-reviewer.ts';
import { termReviewer } from '../../knowledge/memory/term-reviewer.ts';
import { reflexReviewer } from '../../reflexes/reflex-reviewer.ts';
import { skillReviewer } from '../../reflexes/skill-mining/skill-reviewer.ts';

const REVIEWERS: Partial<Record<CandidateKind, Reviewer>> = {
  memory: memoryReviewer,
  term: termReviewer,
  reflex: reflexReviewer,
  skill: skillReviewer,
};

export function reviewerOf({ kind, id }: Candidate): Reviewer {
  const reviewer = REVIEWERS[kind];
  if (reviewer) return reviewer;
  throw new OmhError(`Candidate ${id} is a ${kind}, which this omh cannot review.`, 'Update omh.');
}
