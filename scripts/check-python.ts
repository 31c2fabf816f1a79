import { join } from 'node:path';
import { execa } from 'execa';
import { ensureVenv } from '../src/runtime/hermes/venv.ts';

const bin = await ensureVenv(join('.cache', 'python-checks'), ['ruff==0.17.8', 'mypy==2.5.0'], console.error);

for (const [tool, ...args] of [
  ['ruff', 'format', '--check', '--config', 'plugin/pyproject.toml', '.'],
  ['ruff', 'check', '--config', 'plugin/pyproject.toml', '.'],
  ['mypy', '--config-file', 'plugin/pyproject.toml', 'plugin', 'gate-hooks/python'],
] as const) {
  const { failed } = await execa(join(bin, tool), args, { stdio: 'inherit', reject: false });
  if (failed) process.exitCode = 1;
}
