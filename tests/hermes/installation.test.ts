import { chmodSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { inspectHermes } from '../../src/runtime/hermes/installation.ts';
import { askHermes } from '../../src/runtime/hermes/programs.ts';
import { writeOfflineHome } from '../../src/runtime/models/scripted/offline-home.ts';
import { TEST_HERMES } from '../support/pinned-hermes.ts';
import { sandbox } from '../support/test-sandbox.ts';

const MAIN = 'import sys\nfrom hermes_cli.main import main\nsys.exit(main())\n';

/** The launchers that each way of installing writes, around the tests' own Hermes. */
const LAUNCHERS = {
  pipx: ({ python }) => `#!${python} -E\n${MAIN}`,
  'pip, with a long path': ({ python }) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''\n${MAIN}`,
  uv: ({ python }) => `#!/bin/sh\n'''exec' '${python}' "$0" "$@"\n' '''\n${MAIN}`,
  'a checkout': () => `#!/usr/bin/env python3\n${MAIN}`,
  'a shim': () => `#!/bin/bash\nprogram=${TEST_HERMES}\nexec "$program" "$@"\n`,
  // Its Python has none of Hermes's packages until the launcher's own code adds them.
  'the installer': ({ bare, root }) => {
    const start = `import runpy, site, sys; site.addsitedir('${root}'); `;
    const printed = JSON.stringify([bare, '-I', '-c', `${start}runpy.run_module('MODULE', run_name='__main__')`]);
    return `#!/bin/sh\n[ "$1 $2" = "--print-runtime-command --module" ] || exit 1\nsed "s/MODULE/$3/" <<'END'\n${printed}\nEND\n`;
  },
};

test.each(Object.keys(LAUNCHERS))('Hermes’s own code is reached behind the launcher of %s', async (way) => {
  const box = sandbox();
  await box.model(() => ({}));
  const real = await inspectHermes(TEST_HERMES);
  const { stdout: bare } = await execa(real.python, ['-c', 'import os, sys; print(os.path.realpath(sys.executable))']);
  const launcher = join(box.root, 'bin', 'hermes');
  box.write({ [launcher]: LAUNCHERS[way]({ ...real, bare }) });
  chmodSync(launcher, 0o755);
  process.env.PATH = `${dirname(real.python)}:${process.env.PATH}`;

  const installation = await inspectHermes(launcher);

  expect(installation.root).toBe(real.root);
  const verdicts = await askHermes({ installation, home: box.hermesHome }, 'explain-danger', ['rm -rf build']);
  expect(verdicts).toEqual(['recursive delete']);
});

test('a throwaway home borrows the packages that the installer recorded in the real one', async () => {
  const box = sandbox();
  const { root, ...real } = await inspectHermes(TEST_HERMES);
  mkdirSync(join(box.hermesHome, 'installs'), { recursive: true });
  symlinkSync(root, join(box.hermesHome, 'hermes-agent'));

  writeOfflineHome(
    join(box.root, 'other'),
    { ...real, root: join(box.hermesHome, 'hermes-agent') },
    'http://127.0.0.1:9',
  );

  expect(readlinkSync(join(box.root, 'other', 'installs'))).toBe(join(box.hermesHome, 'installs'));
});
