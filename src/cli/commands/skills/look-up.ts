import { InputError } from '../../../runtime/base/errors.ts';
import { plainLine, plainText } from '../../../runtime/base/text/plain-text.ts';
import { type Library, openLibrary } from '../../../runtime/knowledge/skills/library.ts';
import type { Invocation } from '../../command.ts';
import { progress, report, reportVerbatim } from '../../output.ts';
import { requestsOnStdin } from '../../stdin.ts';

/** The current directory's skills. What had to be skipped is named on stderr. */
export function libraryHere(): Library {
  const library = openLibrary(process.cwd());
  for (const problem of library.problems) progress(`omh: skipped ${plainLine(problem)}`);
  return library;
}

export function showSkill({ args: [name = ''], flags }: Invocation): void {
  const skill = libraryHere().get(name);
  reportVerbatim(flags, skill, () => plainText(`${skill.name}: ${skill.description}\n${skill.path}\n\n${skill.body}`));
}

export async function matchSkills({ args, flags }: Invocation<{ lines: boolean }>): Promise<void> {
  if (flags.lines && args.length > 0) {
    throw new InputError('--lines reads requests from stdin, but words were given too.', 'Drop one of the two.');
  }
  if (flags.lines) return matchLines(readyLibrary());
  if (args.length === 0) {
    throw new InputError('There is no request to match.', 'Give one: omh skills match "this query takes 40 seconds"');
  }
  const library = readyLibrary();
  const skills = library.match(args.join(' '));
  report(flags, { skills }, () => {
    const lines = skills.map(({ name, score }) => `${score.toFixed(2)}  ${name}: ${library.get(name).description}`);
    return lines.join('\n') || 'No skill would load.';
  });
}

/** A chat embeds new skills in the background. A command does it first, to give the same answer. */
function readyLibrary(): Library {
  const library = libraryHere();
  library.meanings()?.catchUp(Number.POSITIVE_INFINITY);
  return library;
}

/** Answers each line as it arrives, so a program can keep one process open. */
async function matchLines(library: Library): Promise<void> {
  for await (const request of requestsOnStdin()) {
    process.stdout.write(`${JSON.stringify({ skills: library.match(request) })}\n`);
  }
}
