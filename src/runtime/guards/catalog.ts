export const GUARDS = {
  rules: { default: true, does: 'blocks a call that matches one of your toolcall rules' },
  plan: { default: true, does: 'after /omh plan, allows only readers until you accept the plan' },
  gate: { default: true, does: "holds commit, push and deploy until the project's gate has passed" },
  unattended: { default: false, does: 'refuses dangerous commands where Hermes asks nobody (-z, --yolo)' },
  'code-mode': { default: true, does: 'keeps bulk out of execute_code results' },
  offload: { default: true, does: 'moves a large output to a file, and leaves a preview' },
  'mcp-menu': { default: true, does: 'lets omh setup put MCP tools behind one menu' },
  'ast-grep': { default: true, does: 'gives a playbook to agents that search code' },
} as const;

export type GuardName = keyof typeof GUARDS;
export const GUARD_NAMES = Object.keys(GUARDS) as GuardName[];
