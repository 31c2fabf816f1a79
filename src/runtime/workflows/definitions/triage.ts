import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { consult } from '../flow/steps.ts';
import type { Flow, Steps, Workflow } from '../flow/workflow.ts';
import { type Backlog, namesBacklog, readBacklog, withoutItems } from '../parts/backlog.ts';
import { checkSources, sources } from '../parts/citations.ts';
import { bullets, material, numbered, paragraphs, section, words } from '../parts/prose.ts';

const phase = 'Triage';

type Choices = Readonly<Record<string, string>>;

export const triage: Workflow<{ readonly backlog: Backlog } | { readonly choices: Choices }> = {
  readOnly: true,
  prepare({ text, options, catalog }) {
    const path = options.backlog ?? (namesBacklog(text) ? text : null);
    if (path) return { backlog: readBacklog(path) };
    if (!text) throw new InputError('triage needs a task or a backlog.', 'Give it TEXT, or --backlog FILE.');
    const others = catalog.filter(({ name }) => name !== 'triage').map(({ name, summary }) => [name, summary]);
    const plain = { 'dag-ulw': 'Plan a clear goal and run it once', none: 'A question or a small edit, for the chat' };
    return { choices: { ...Object.fromEntries(others), ...plain } };
  },
  *steps(flow) {
    const { prepared } = flow;
    return { report: yield* 'backlog' in prepared ? groom(flow, prepared.backlog) : route(flow, prepared.choices) };
  },
};

function* route({ goal }: Flow, choices: Choices): Steps<string> {
  const prompt = paragraphs(
    `You are the dispatcher. Choose the lightest workflow that does this task, and write the prompt to start it with:\n${goal}`,
    bullets(Object.entries(choices).map(([name, summary]) => `${name}: ${summary}`)),
  );
  const shape = z.object({ workflow: z.enum(Object.keys(choices)), reason: words, prompt: words });
  const role = { id: 'dispatcher', title: 'Choose a workflow', phase, category: 'quick', tools: false, prompt };
  const { answer } = yield* consult(role, shape);
  return paragraphs(
    section('Workflow', answer.workflow),
    section('Reason', answer.reason),
    section('Starting prompt', answer.prompt),
  );
}

/** An item leaves the groomed copy only when a maintainer shows code for that and a skeptic agrees. */
function* groom(flow: Flow, backlog: Backlog): Steps<string> {
  const { items } = backlog;
  const number = z.int().min(1).max(items.length);
  const list = material('The backlog', numbered(items.map(({ text }) => text)));
  const verdict = z.object({ number, status: z.enum(['live', 'done', 'stale', 'duplicate']), reason: words, sources });
  const prompt = paragraphs(
    'You are the maintainer. Check each item against the code, and cite the lines that show it.',
    list,
  );
  const role = { id: 'maintainer', title: 'Check the backlog', phase, category: 'unspecified-high', prompt };
  const reply = yield* consult(role, z.object({ items: z.array(verdict) }));
  const closing = reply.answer.items.filter(({ status }) => status !== 'live');
  const claims = checkSources(flow, reply, closing).sound.map(({ number, status, reason, sources }) => {
    return { number, why: `${status}: ${reason} (${sources.join(', ')})` };
  });

  const challenge = paragraphs(
    'You are the skeptic. A maintainer wants to close these items. Check each, and agree only where the code shows it.',
    material('To be closed', bullets(claims.map(({ number, why }) => `item ${number} is ${why}`))),
    list,
  );
  const skeptic = { id: 'skeptic', title: 'Challenge the closures', phase, category: 'deep', prompt: challenge };
  const votes = z.object({ items: z.array(z.object({ number, agree: z.boolean() })) });
  const cast = claims.length > 0 ? (yield* consult(skeptic, votes)).answer.items : [];

  const judged = items.map((item, index) => {
    const about = <Entry extends { number: number }>(all: Entry[]): Entry[] =>
      all.filter((each) => each.number === index + 1);
    const [claim] = about(claims);
    const agreed = about(cast).length > 0 && about(cast).every(({ agree }) => agree);
    if (claim && agreed) return { item, fate: 'Closed', line: `${item.title}: ${claim.why}` };
    const isLive = about(reply.answer.items).length > 0 && about(closing).length === 0;
    return { item, fate: isLive ? 'Live' : 'For you to decide', line: item.title };
  });
  const closed = judged.filter(({ fate }) => fate === 'Closed').map(({ item }) => item);
  flow.record({ artifacts: { 'backlog.md': withoutItems(backlog, closed) } });
  return paragraphs(
    ...['Closed', 'For you to decide', 'Live'].map((heading) =>
      section(
        heading,
        judged.filter(({ fate }) => fate === heading).map(({ line }) => line),
      ),
    ),
    `${backlog.path} is unchanged. The saved backlog.md is a copy without the closed items.`,
  );
}
