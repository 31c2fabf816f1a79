import { type ChatEvent, chatStream } from '../../runtime/hermes/bridge/chat-events.ts';
import { sceneOf } from '../scene.ts';
import type { Theming } from '../theming.ts';
import type { OverlayContext } from './context.ts';
import { inbox } from './inbox.ts';
import { inspector } from './inspector.ts';
import { isCancel, moveSelection, type Overlay, selectable } from './overlay.ts';
import { reportsPage } from './reports.ts';
import { themePicker } from './theme-picker.ts';

/** What the hotkey opens. The inbox leads while something waits in it. */
export function mainMenu(context: OverlayContext, theming: Theming): Overlay {
  const { log, session } = context;
  const { waiting } = sceneOf(context.state(), session).status;
  const showTheme = (name: string): void => log.append<ChatEvent>(chatStream(session.channel), { type: 'theme', name });
  const toInbox = {
    key: 'i',
    label: 'Inbox',
    detail: `${waiting || 'nothing'} waiting for you`,
    open: () => inbox(context),
  };
  const toLanes = {
    key: 'l',
    label: 'Lanes',
    detail: 'transcript, diff and receipt; steer, retry, cancel',
    open: () => inspector(context),
  };
  const pickTheme = (): Overlay => themePicker(theming.name, theming.surroundings, showTheme);
  const toTheme = { key: 't', label: 'Theme', detail: 'pick a skin, with a live preview', open: pickTheme };
  const toReports = { key: 'r', label: 'Reports', detail: 'newest first', open: () => reportsPage(context) };
  const rest = context.state().chat.reports.length > 0 ? [toReports, toTheme] : [toTheme];
  return menu([...(waiting > 0 ? [toInbox, toLanes] : [toLanes, toInbox]), ...rest], session.hotkey);
}

interface MenuEntry {
  readonly key: string;
  readonly label: string;
  readonly detail: string;
  open(): Overlay;
}

export function menu(entries: readonly MenuEntry[], hotkey: string): Overlay {
  let selected = 0;
  const overlay: Overlay = {
    passesHotkey: true,
    draw: ({ rows }, look) => ({
      title: 'omh',
      lines: selectable(
        entries.map(({ key, label, detail }) => [
          { text: `${key}  `, tone: 'accent' },
          { text: label.padEnd(8) },
          { text: detail, tone: 'dim' },
        ]),
        selected,
        rows,
        look,
      ),
      hint: `enter opens ${look.glyphs.dot} esc closes ${look.glyphs.dot} ${hotkey} again sends it to Hermes`,
    }),
    onKey(key) {
      if (isCancel(key)) return null;
      selected = moveSelection(selected, entries.length, key);
      const entry = key.name === 'enter' ? entries[selected] : entries.find((each) => each.key === key.name);
      return entry ? entry.open() : overlay;
    },
  };
  return overlay;
}
