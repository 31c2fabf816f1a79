import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { progress } from '../../output.ts';
import { confirm } from '../../prompts.ts';

export interface WalkOptions {
  /** Otherwise every question takes its default. */
  readonly asks: boolean;
  readonly dryRun: boolean;
  readonly replaceOriginal: boolean;
}

/** One pass through `omh setup`. */
export class Walk {
  /** What is left for the user to do. */
  readonly notes: string[] = [];

  constructor(
    readonly home: string,
    readonly options: WalkOptions,
    readonly settled: Set<string>,
  ) {}

  heading(title: string, ...lines: string[]): void {
    if (this.options.asks) progress(['', title, ...lines.map((line) => `  ${plainLine(line)}`)].join('\n'));
  }

  async confirm(question: string, byDefault: boolean): Promise<boolean> {
    return this.options.asks ? confirm(`  ${plainLine(question)}`, byDefault) : byDefault;
  }

  /** The default is yes until the person has said no, so that Enter never undoes an earlier answer. */
  async offer(name: string, question: string): Promise<boolean> {
    const agreed = await this.confirm(question, !this.settled.has(name));
    if (agreed) this.settled.delete(name);
    else this.settled.add(name);
    return agreed;
  }
}
