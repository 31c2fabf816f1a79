import { personAtShell } from '../../../runtime/base/consent.ts';
import { EventLog } from '../../../runtime/base/event-log.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { Inbox } from '../../../runtime/knowledge/inbox/queue.ts';
import { dream } from '../../../runtime/reflexes/dream/dream.ts';
import { isDreamOn } from '../../../runtime/reflexes/dream/nights.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';
import { changeSetting } from '../../settings.ts';

export async function run({ args: [state], flags }: Invocation): Promise<void> {
  if (state !== undefined) await changeSetting('habits.dream', state, personAtShell());
  const log = new EventLog();
  const enabled = isDreamOn(log);
  if (state || !enabled) {
    const said = enabled
      ? 'The dream is on. It runs at most once a day.'
      : 'The dream is off. Turn it on with `omh habits dream on`.';
    report(flags, { enabled, sessions: 0, suggestions: [] }, () => said);
    return;
  }

  const { sessions, proposed } = dream(new Inbox(log), process.cwd());
  const suggestions = proposed.map(({ id, kind, text, body, source }) => {
    return { id, kind, name: (body as { name: string }).name, text, evidence: source.detail };
  });
  report(flags, { enabled, sessions, suggestions }, () =>
    [
      `Read ${sessions} ${sessions === 1 ? 'session' : 'sessions'}.${suggestions.length > 0 ? '' : ' Nothing new to suggest.'}`,
      ...suggestions.flatMap(({ id, kind, name, text, evidence }) => [
        plainLine(`${text} (${evidence})`),
        kind === 'reflex' ? `  omh habits show ${name}` : `  omh memory show ${id}`,
      ]),
    ].join('\n'),
  );
}
