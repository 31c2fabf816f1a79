import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { digest } from '../../base/digest.ts';
import { makePrivateDir } from '../../base/files/atomic-write.ts';
import { statePath } from '../../base/paths.ts';
import type { Shims } from './runner.ts';

const FOLDER = 'gate-shims';

/** A version manager may take the shim for the system's program and start it again, so then the shims leave PATH. */
const script = (bash: string, program: string, body: string): string => `#!${bash} -p
real= others=
IFS=: read -ra folders <<<"$PATH"
for folder in "\${folders[@]}"; do
  [[ $folder == */${FOLDER}/* ]] && continue
  others+=\${others:+:}$folder
  [[ -z $real && -f $folder/${program} && -x $folder/${program} ]] && real=$folder/${program}
done
[[ $OMH_SHIM == "$$ ${program}" ]] && PATH=$others
export OMH_SHIM="$$ ${program}"
if [[ -d $OMH_REPORTS && $real ]]; then
report=$OMH_REPORTS/0-$$
${body}
fi
exec "\${real:-/nonexistent/${program}}" "$@"
`;

function locate(program: string, path: string): string | undefined {
  return path
    .split(delimiter)
    .filter((folder) => folder.startsWith('/') && !folder.includes(`/${FOLDER}/`))
    .map((folder) => join(folder, program))
    .find((file) => existsSync(file));
}

/**
 * The folder to put first on PATH. It has shims only for programs that are there, so a script that looks for one gets
 * a true answer. Its path is the same for each gate, since build tools remember it.
 */
export function installShims(shims: Shims, path: string): string {
  const bash = locate('bash', path) ?? '/bin/bash';
  const scripts = Object.entries(shims)
    .filter(([program]) => locate(program, path))
    .map(([program, body]) => [program, script(bash, program, body)] as const);
  const folder = statePath('cache', FOLDER, digest(...scripts.flat()).slice(0, 16));
  if (existsSync(folder)) return folder;
  makePrivateDir(statePath('cache', FOLDER));
  const draft = mkdtempSync(`${folder}.`);
  try {
    for (const [program, text] of scripts) writeFileSync(join(draft, program), text, { mode: 0o700 });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
