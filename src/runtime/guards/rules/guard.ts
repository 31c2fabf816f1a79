import { cachedByFile } from '../../base/files/file-cache.ts';
import { hasRole, spellingsOf, toolNames } from '../../hermes/tools.ts';
import type { GuardedCall } from '../call.ts';
import type { Guard } from '../judge.ts';
import { type Search, searchRules } from './matcher.ts';
import { hasRulesFile, type Rule, type Rules, readRules, rulesPath } from './rules-file.ts';

/** Rules name Hermes's tools. These are the same tools in Claude Code and Codex. */
const HERMES_NAMES = new Map([
  ['Write', toolNames('write')],
  ['Edit', toolNames('patch')],
  ['NotebookEdit', toolNames('patch')],
  ['apply_patch', toolNames('patch', 'write')],
  ['Read', toolNames('read')],
  ['Grep', toolNames('search')],
  ['Glob', toolNames('search')],
  ['WebSearch', toolNames('webSearch')],
  ['WebFetch', toolNames('webFetch')],
]);

/** `onProblem` hears of each skipped rule whenever the file is read anew. */
export function rulesGuard(onProblem: (problem: string) => void): Guard {
  const fired = new Set<string>();
  // A failed read is not kept: its cause may lie outside the file.
  const slotFor = cachedByFile((): { read?: Rules } => ({}));

  async function load(python: string | undefined): Promise<readonly Rule[]> {
    const slot = slotFor(rulesPath());
    if (!slot.read) {
      slot.read = await readRules(rulesPath(), python);
      for (const problem of slot.read.problems) onProblem(problem);
    }
    return slot.read.rules;
  }

  return {
    name: 'rules',
    async object(call) {
      if (!hasRulesFile()) return null;
      const keyOf = ({ name }: Rule): string => `${call.session}\0${name}`;
      const calls = callsLike(call);
      const rules = (await load(call.python))
        .filter((rule) => rule.repeat === 'always' || !fired.has(keyOf(rule)))
        .map((rule) => ({ rule, pattern: rule.pattern, calls: placesFor(rule, calls) }))
        .filter((each) => each.calls.length > 0);
      const found = rules.length > 0 ? await searchRules({ calls, rules }, call.python) : null;
      const rule = found && rules[found.rule]?.rule;
      if (!rule) return null;
      if (found.timedOut) {
        return `[OMH Rule] ${rule.name}: its pattern took too long on this call, so the call was refused. The user should simplify the pattern in ${rulesPath()}.`;
      }
      fired.add(keyOf(rule));
      return `[OMH Rule] ${rule.name}: ${rule.message}`;
    },
  };
}

/** The call under each of its names, then the calls that it amounts to: a rule for `terminal` holds for every shell. */
function callsLike({ name, args, commands }: GuardedCall): Search['calls'] {
  const shells = hasRole(name, 'shell') ? [] : toolNames('shell');
  return [
    ...[...spellingsOf(name), ...(HERMES_NAMES.get(name) ?? [])].map((each) => ({ name: each, args })),
    ...commands.flatMap((command) => shells.map((shell) => ({ name: shell, args: { command } }))),
  ];
}

function placesFor({ tools }: Rule, calls: Search['calls']): number[] {
  const wanted = tools.map((tool) => tool.toLowerCase());
  return calls.flatMap(({ name }, place) => (tools.length === 0 || wanted.includes(name.toLowerCase()) ? [place] : []));
}
