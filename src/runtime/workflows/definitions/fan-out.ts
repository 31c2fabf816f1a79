import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { git } from '../../system/git/git.ts';
import { readCheckoutState } from '../../system/git/main-checkout.ts';
import { type Repository, resolveCommit } from '../../system/git/repository.ts';
import { consult, consultAll, Halt, type Role, together, whyNoAnswer } from '../flow/steps.ts';
import type { Flow, Steps, Workflow, WorkflowResult } from '../flow/workflow.ts';
import { crossCheck, type Findings, findingsReport, gatherFindings } from '../parts/findings.ts';
import { LENSES } from '../parts/lenses.ts';
import { background, material, numbered, paragraphs, section, words } from '../parts/prose.ts';
import { runSemgrep } from '../parts/semgrep.ts';
import { investigate, synthesize } from './research.ts';

const MAX_DIFF_CHARACTERS = 100_000;

/** The same task through several lenses, each in a lane that sees nothing of the others or of the author. */
function fanOut(flow: Flow, kind: keyof typeof LENSES, context = ''): Role[] {
  const { task, phase, category, lenses } = LENSES[kind];
  return Object.entries(lenses)
    .slice(0, flow.options.lanes)
    .map(([id, lens]) => {
      const prompt = paragraphs(
        task,
        `Your lens: ${lens}`,
        `The request: ${flow.goal}`,
        background(flow.given),
        context,
      );
      return { id, title: lens.split(':')[0], phase, category, prompt };
    });
}

function conclude(findings: Findings, note = ''): WorkflowResult {
  const report = paragraphs(note, findingsReport(findings));
  if (findings.gaps.length > 0) throw new Halt(`the review is incomplete: ${findings.gaps[0]}`, report);
  return { report, handoff: { research: report } };
}

/** Reviews all that has changed since a commit. */
export function* reviewChanges(flow: Flow, since: string): Steps<Findings> {
  const run = 'git -c core.quotePath=false diff --no-color --no-ext-diff --stat --patch "$SINCE" HEAD';
  const [{ output, error }] = yield* together([
    {
      kind: 'command',
      id: 'diff',
      title: 'Take the diff',
      phase: 'Review',
      run,
      vars: { SINCE: since },
      internal: true,
    },
  ]);
  if (!output.trim()) throw new Halt(error ?? 'there are no changes to review');
  const cut = output.length > MAX_DIFF_CHARACTERS && '[Cut here. Read the other changed files yourself.]';
  const diff = material('The diff', paragraphs(output.slice(0, MAX_DIFF_CHARACTERS), cut));
  return yield* crossCheck(yield* gatherFindings(flow, fanOut(flow, 'review', diff)), diff);
}

function* auditCode(flow: Flow): Steps<Findings> {
  return yield* crossCheck(yield* gatherFindings(flow, fanOut(flow, 'audit')));
}

export const review: Workflow<string> = {
  readOnly: true,
  prepare: ({ repository, options }) => reviewBase(repository, options.against),
  *steps(flow) {
    return conclude(yield* reviewChanges(flow, flow.prepared), `The changes since ${flow.prepared.slice(0, 12)}.`);
  },
};

export const audit: Workflow = {
  readOnly: true,
  *steps(flow) {
    return conclude(yield* auditCode(flow));
  },
};

/** Prepares semgrep's rules, or null where it is not installed. */
export const sast: Workflow<string | null> = {
  readOnly: true,
  prepare({ repository, options: { rules } }) {
    if (spawnSync('bash', ['-c', 'command -v semgrep']).status !== 0) return null;
    if (rules) return existsSync(rules) ? resolve(rules) : rules;
    const own = ['.semgrep.yml', '.semgrep.yaml', '.semgrep'].find((name) => existsSync(join(repository.root, name)));
    return own ?? 'p/default';
  },
  *steps(flow) {
    if (flow.prepared) return conclude(yield* crossCheck(yield* runSemgrep(flow.prepared)));
    return conclude(yield* auditCode(flow), 'semgrep is not installed, so no scanner ran: models audited the code.');
  },
};

export const council: Workflow = {
  readOnly: true,
  *steps(flow) {
    const replies = yield* consultAll(fanOut(flow, 'council'), z.object({ answer: words }));
    const answers = replies.flatMap(({ answer }) => answer?.answer ?? []);
    const absent = replies.filter(({ answer }) => !answer).map(whyNoAnswer);
    const heard = paragraphs(section('The answers', numbered(answers)), section('Not heard', absent));
    if (answers.length < Math.min(2, replies.length)) throw new Halt(`too few members answered: ${absent[0]}`, heard);

    const prompt = paragraphs(
      'You are the judge. Check these answers against the repository, choose the best by its number, and give a final ' +
        `answer that adds what the others got right. The question: ${flow.goal}`,
      material('The answers', numbered(answers)),
    );
    const shape = z.object({ winner: z.int().min(1).max(answers.length), reason: words, answer: words });
    const judge = { id: 'judge', title: 'Judge the answers', phase: 'Judge', category: 'deep', prompt };
    const { answer, winner, reason } = (yield* consult(judge, shape, heard)).answer;
    const report = paragraphs(section('Verdict', answer), `A model judged answer ${winner} best: ${reason}`, heard);
    return { report, handoff: { research: report } };
  },
};

export const cg: Workflow = {
  readOnly: true,
  *steps(flow) {
    const report = yield* synthesize(flow, yield* investigate(flow, fanOut(flow, 'cg')));
    return { report, handoff: { research: report } };
  },
};

const TRUNKS = ['origin/HEAD', 'main', 'master'];

/** Where "the current changes" begin: before uncommitted work, else where the branch left the trunk, else a commit ago. */
async function reviewBase(repository: Repository, against: string | undefined): Promise<string> {
  const head = await resolveCommit(repository, 'HEAD');
  const forkFrom = async (ref: string): Promise<string | null> => {
    const commit = await resolveCommit(repository, ref);
    return commit && git(repository, ['merge-base', commit, 'HEAD']).catch(() => commit);
  };
  if (against !== undefined) {
    const fork = await forkFrom(against);
    if (fork) return fork;
    throw new InputError(`"${plainLine(against)}" names no commit.`, 'Give --against a branch, a tag or a commit.');
  }
  if (head && Object.keys((await readCheckoutState(repository)).uncommitted).length > 0) return head;
  for (const ref of [...TRUNKS, 'HEAD^']) {
    const fork = await forkFrom(ref);
    if (fork && fork !== head) return fork;
  }
  throw new InputError('There are no changes to review.', 'Make one first, or use audit for the whole project.');
}
