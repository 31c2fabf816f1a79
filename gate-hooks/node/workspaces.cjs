// npm and pnpm can be told to pass over packages that have no test script. If they then start nothing, no test ran.
const childProcess = require('node:child_process');
const { reportAtExit } = require('./gate.cjs');

module.exports = (args) => {
  const lenient = args.some((arg) => /^(?:--if-present|-r|--recursive|--filter\b.*|-F)$/.test(arg));
  if (!lenient || !args.some((arg) => /^(?:t|test(?::.*)?)$/.test(arg))) return;
  let startedAny = false;
  for (const [owner, name] of [
    [childProcess.ChildProcess.prototype, 'spawn'],
    [childProcess, 'spawnSync'],
  ]) {
    const original = owner[name];
    owner[name] = function (...given) {
      startedAny = true;
      return original.apply(this, given);
    };
  }
  reportAtExit('package-script', () => (startedAny ? null : []));
};
