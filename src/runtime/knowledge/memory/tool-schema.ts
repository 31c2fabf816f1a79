const text = { type: 'string' };

/** The agent's one tool for memory, in the plugin and in the memory provider alike. */
export const REMEMBER_TOOL = {
  name: 'omh_remember',
  description:
    'Propose one lasting fact for later sessions; only the user can approve it. ' +
    'Optional: the file it depends on, the note id it replaces, the domain term it defines.',
  parameters: { type: 'object', required: ['text'], properties: { text, file: text, replaces: text, term: text } },
};
