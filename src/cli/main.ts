#!/usr/bin/env node
import { errorCode } from '../runtime/base/errors.ts';
import { applyHomeFlags, parseBare } from './bare.ts';
import { reportFailure } from './output.ts';

const fail = (error: unknown): number => reportFailure(error, process.argv.includes('--json'));

// `omh runs | head` is no failure.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));
process.on('uncaughtException', (error) => {
  // Said last, once the other exit handlers have given the terminal back.
  process.once('exit', () => fail(error)).exit(1);
});

try {
  const argv = applyHomeFlags(process.argv.slice(2));
  const bare = parseBare(argv);
  process.exitCode = bare
    ? await (await import('./commands/terminal/open.ts')).openHermes(bare.args, bare.yes)
    : await (await import('./program.ts')).runProgram(argv);
} catch (error) {
  process.exitCode = fail(error);
}
