import { callingChat } from '../runtime/base/chat-origin.ts';
import { writeSettings } from '../runtime/base/settings.ts';
import { type ChatEvent, chatStream } from '../runtime/hermes/bridge/chat-events.ts';
import { hermesHome } from '../runtime/hermes/home.ts';
import { findTheme, HERMES_THEME } from './catalog.ts';
import { loadSkin } from './skin.ts';

/** The theme's name as it is stored. Throws unless its skin is there and reads without fault. */
export function checkTheme(asked: string): string {
  if (asked.toLowerCase() === HERMES_THEME) return HERMES_THEME;
  const { name, path } = findTheme(asked, hermesHome());
  loadSkin(path);
  return name;
}

/** Stores the choice, and shows it at once in the chat that asked. */
export async function chooseTheme(name: string): Promise<void> {
  writeSettings({ theme: name });
  const channel = callingChat() && (process.env.OMH_CHANNEL ?? callingChat());
  if (!channel) return;
  const { EventLog } = await import('../runtime/base/event-log.ts');
  new EventLog().append<ChatEvent>(chatStream(channel), { type: 'theme', name });
}
