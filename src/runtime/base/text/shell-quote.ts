export const quoteForShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** As `quoteForShell`, but a word that needs no quotes stays bare, for a command that people read. */
export const quoteWord = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoteForShell(word));
