// Loaded into every Node process of a gate. It listens to test runners and changes none of their arguments or output.
const { realpathSync } = require('node:fs');
const { basename } = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { attempt, folder, focus } = require('./gate.cjs');

/** By the package that holds the script. */
const LISTENERS = {
  vitest: './vitest.cjs',
  jest: './jest.cjs',
  'jest-cli': './jest.cjs',
  'react-scripts': './jest.cjs',
  mocha: './mocha.cjs',
  ava: './ava.cjs',
};

function start() {
  const [, given = '', ...args] = process.argv;
  const script = attempt(() => realpathSync(given)) ?? given;
  const [, root = '', name = ''] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(script) ?? [];
  const runsNodeTests = process.execArgv.includes('--test');
  if (focus && name && !runsNodeTests) {
    const command = [basename(script).replace(/\.[cm]?js$/, ''), ...args].join(' ');
    const commands = [command, [basename(name), ...args].join(' ')];
    if (commands.some((one) => new RegExp(focus.checks).test(one)) && !new RegExp(focus.writes).test(command))
      process.exit(0);
  }
  if (Object.hasOwn(LISTENERS, name) && !runsNodeTests) require(LISTENERS[name])(root, script);
  else if (/^p?npm(?:-cli)?(?:\.c?js)?$/.test(basename(script))) require('./workspaces.cjs')(args);
  else require('./node-test.cjs')(runsNodeTests);
}

if (folder && isMainThread && !process.env.NODE_TEST_CONTEXT) attempt(start);
