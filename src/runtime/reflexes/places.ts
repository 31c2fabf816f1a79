import { statePath } from '../base/paths.ts';

export const userReflexPath = (name: string): string => statePath('habits', `${name}.yaml`);
