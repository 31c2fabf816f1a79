import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { hermesRoot } from '../../hermes/home.ts';
import { type HermesInstallation, OFFLINE_ENV } from '../../hermes/installation.ts';

/** All the variables of a program in a throwaway home. No key of the user's is among them. */
export function offlineEnvironment(home: string, modelUrl: string): Record<string, string> {
  // The scripted server is no proxy, so whatever tries the network through it fails at once.
  const proxy = new URL(modelUrl).origin;
  return {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    ...OFFLINE_ENV,
    HOME: home,
    // Hermes leaves a file there for each shell.
    TMPDIR: home,
    PYTHONUSERBASE: process.env.PYTHONUSERBASE ?? join(homedir(), '.local'),
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: '127.0.0.1',
  };
}

/** Writes a Hermes home that talks to the scripted model and to nothing else. Keys in `extra` replace whole sections. */
export function writeOfflineHome(home: string, hermes: HermesInstallation, modelUrl: string, extra: object = {}): void {
  const config = {
    model: { provider: 'custom', default: 'scripted', base_url: modelUrl, api_key: 'dummy', context_length: 200_000 },
    // Each of these would download something.
    security: { allow_lazy_installs: false, tirith_enabled: false },
    lsp: { enabled: false },
    model_catalog: { enabled: false },
    // Each of these would make model calls that no script expects.
    auxiliary: { title_generation: { enabled: false }, background_review: { enabled: false } },
    approvals: { mode: 'manual' },
    // The probe of the Python toolchain takes as long as Hermes's whole start.
    agent: { verify_on_stop: false, environment_probe: false },
    skills: { creation_nudge_interval: 0 },
    memory: { nudge_interval: 0 },
    telemetry: { shared_metrics: { enabled: false, send: false, offer_version: 2 } },
    ...extra,
  };
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, 'config.yaml'), stringify(config));
  lendPackages(home, hermes);
  // Fresh caches stand in for the update check and the model catalogue.
  const updateCheck = { ts: Date.now() / 1000, behind: 0, rev: null, ver: versionOf(hermes) };
  writeFileSync(join(home, '.update_check'), JSON.stringify(updateCheck));
  writeFileSync(join(home, 'models_dev_cache.json'), JSON.stringify({ scripted: { models: {} } }));
}

/** Hermes's installer records its packages in the home that it installed to. Any other home would start without them. */
function lendPackages(home: string, { root }: HermesInstallation): void {
  const owners = [...(root ? [dirname(root)] : []), hermesRoot()];
  const installs = owners.map((owner) => join(owner, 'installs')).find((path) => existsSync(path));
  const link = join(home, 'installs');
  if (installs && !existsSync(link)) symlinkSync(realpathSync(installs), link);
}

function versionOf({ root }: HermesInstallation): string | null {
  const file = root && join(root, 'hermes_cli', '__init__.py');
  return file && existsSync(file) ? (/^__version__ = "(.+)"/m.exec(readFileSync(file, 'utf8'))?.[1] ?? null) : null;
}
