// Runs `go test` with -json, keeps the events, and prints what it would have printed without that flag.
const { spawn } = require('node:child_process');
const { appendFileSync } = require('node:fs');
const { constants } = require('node:os');
const { createInterface } = require('node:readline');

const ENDINGS = ['pass', 'skip', 'fail'];

const [report, go, ...given] = process.argv.slice(2);
const flags = [...given, ...(process.env.GOFLAGS ?? '').split(' ')];
const has = (name) => flags.some((flag) => new RegExp(`^--?(?:test\\.)?${name}(?:=true)?$`).test(flag));
const [json, verbose] = [has('json'), has('v')];
const write = (text) => process.stdout.write(text);

/** Without -v, go shows a test's output only if it fails, and a package's only if that does. */
const held = new Map();
function printQuietly({ Action, Package, Test, Output }) {
  const lines = held.get(Package) ?? [];
  held.set(Package, lines);
  if (Output && !/^=== (?:RUN|PAUSE|CONT|NAME) /.test(Output)) lines.push({ Test, Output });
  if (!ENDINGS.includes(Action)) return;
  if (Test) {
    const from = lines.findIndex((line) => line.Test === Test);
    if (Action !== 'fail' && from >= 0) lines.push(...lines.splice(from).filter((line) => line.Test !== Test));
    return;
  }
  for (const line of Action === 'fail' ? lines : lines.slice(-1)) write(line.Output);
  held.delete(Package);
}

/** Packages run side by side, and are printed in the order of their start. */
const waiting = new Map();
function printInTurn(event) {
  if (!waiting.get(event.Package)?.push(event)) waiting.set(event.Package, [event]);
  for (const [name, queue] of waiting) {
    const events = queue.splice(0);
    for (const each of events) verbose ? write(each.Output ?? '') : printQuietly(each);
    if (!events.some(({ Action, Test }) => !Test && ENDINGS.includes(Action))) return;
    waiting.delete(name);
  }
}

function print(line) {
  let event;
  try {
    event = JSON.parse(line);
  } catch {}
  if (json || !event) write(`${line}\n`);
  else if (event.Action === 'build-output') process.stderr.write(event.Output);
  else printInTurn(event);
}

// -C has to be the first flag.
const at = given.indexOf('test') + 1;
const first = at + (given[at] === '-C' ? 2 : given[at]?.startsWith('-C=') ? 1 : 0);
const child = spawn(go, given.toSpliced(first, 0, '-json'), { stdio: ['inherit', 'pipe', 'inherit'] });
const lines = [];
createInterface({ input: child.stdout }).on('line', (line) => {
  lines.push(line);
  print(line);
});
child.on('close', (code, signal) => {
  for (const Package of [...waiting.keys()]) printInTurn({ Action: 'fail', Package });
  process.exitCode = code ?? 128 + constants.signals[signal];
  try {
    appendFileSync(report, lines.join('\n'));
  } catch {}
});
