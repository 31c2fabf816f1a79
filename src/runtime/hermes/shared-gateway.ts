import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { HermesInstallation } from './installation.ts';

export const RESTART_GATEWAY = 'A gateway that is running loads the plugin only after `hermes gateway restart`.';

/** Whether `hermes` is only a viewer, of a conversation that one long-lived gateway runs. */
export const hasSharedGateway = ({ root }: HermesInstallation): boolean =>
  root !== null && existsSync(join(root, 'hermes_cli', 'gateway_chat.py'));

/** What that gateway's home gives omh to go by. */
export type GatewayState = 'ready' | 'no-plugin' | 'no-breadcrumbs';
