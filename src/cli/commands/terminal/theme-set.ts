import { callingChat } from '../../../runtime/base/chat-origin.ts';
import { writeSettings } from '../../../runtime/base/settings.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { type ChatEvent, chatStream } from '../../../runtime/hermes/bridge/chat-events.ts';
import { hermesHome } from '../../../runtime/hermes/home.ts';
import { findTheme, HERMES_THEME } from '../../../themes/catalog.ts';
import { loadSkin } from '../../../themes/skin.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export async function run({ args: [asked = ''], flags }: Invocation<{ dryRun: boolean }>): Promise<void> {
  const file = asked.toLowerCase() === HERMES_THEME ? null : findTheme(asked, hermesHome());
  const name = file?.name ?? HERMES_THEME;
  if (file) loadSkin(file.path);
  if (!flags.dryRun) {
    writeSettings({ theme: name });
    await showInCallingChat(name);
  }
  report(
    flags,
    { name, active: !flags.dryRun },
    () => `The theme ${flags.dryRun ? 'would be' : 'is now'} ${plainLine(name)}.`,
  );
}

async function showInCallingChat(name: string): Promise<void> {
  const channel = callingChat() && (process.env.OMH_CHANNEL ?? callingChat());
  if (!channel) return;
  const { EventLog } = await import('../../../runtime/base/event-log.ts');
  new EventLog().append<ChatEvent>(chatStream(channel), { type: 'theme', name });
}
