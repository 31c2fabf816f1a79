import { write } from '../../engine/support.ts';
import { assessment } from '../../workflows/answers.ts';
import { cast } from '../../workflows/roles.ts';

const roles = cast({ interviewer: assessment({ goal: 'high' }) });

/** An interviewer, and a chat model that does as it is told and says what came of it. */
export function chatScript(request) {
  const { prompt, step, results, tools } = request;
  const said = /\b(WRITE|DELEGATE|AWAIT) (\S+)/.exec(prompt);
  if (said && step > 0) return { text: `RESULT ${/Plan mode|another conversation/.exec(results[0])?.[0] ?? 'fine'}` };
  if (said?.[1] === 'WRITE') return write(said[2], 'x\n');
  if (said?.[1] === 'AWAIT') return { tools: [{ name: 'omh_delegate', args: { wait_for: said[2] } }] };
  if (said) return { tools: [{ name: 'delegate_task', args: { goal: `WRITE ${said[2]}` } }] };
  if (!tools.includes('omh_delegate')) return roles(request);
  return { text: prompt.includes('[omh] A report') ? `HEARD ${/· (\w+)/.exec(prompt)?.[1]}` : 'Noted.' };
}

/** A plan that needs no model, and ends verified once the test signals `go`. */
export const heldPlan = (box) =>
  box.plan({
    gate: 'test -e made',
    nodes: [{ id: 'make', run: `${box.until('go')}; touch made`, writes: ['made'] }],
  });
