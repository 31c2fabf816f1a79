import { type Answer, callOffered, type ModelRequest, type Script } from '../models/scripted/script.ts';
import { type Files, flawedSolution, type Task } from './tasks.ts';

export const SCRIPTED_TASKS = 5;

const DONE: Answer = { text: 'That is implemented.\nSTATUS: done' };
const REPAIR = /omh ran `/;

/**
 * One made-up model for every arm. It writes each task's solution, but for two planted faults: in the first task a
 * mistake that no visible test shows, and in the second nothing of use until it is shown a red gate.
 */
export function plantedScript(tasks: readonly Task[]): Script {
  return (request) => {
    const position = tasks.findIndex(({ prompt }) => request.messages.some(({ text }) => text.includes(prompt)));
    const task = tasks[position];
    if (!task || request.step > 0) return DONE;
    const files = Object.entries(workOn(task, position, request));
    // Hermes may refuse to overwrite a file that has not been read.
    const tools = files.flatMap(([path, content]) => [
      callOffered(request, 'read', { path }),
      callOffered(request, 'write', { path, content }),
    ]);
    return { tools };
  };
}

function workOn(task: Task, position: number, { prompt }: ModelRequest): Files {
  if (position === 0) return flawedSolution(task) ?? task.solution;
  return position === 1 && !REPAIR.test(prompt) ? { 'NOTES.md': 'To do.\n' } : task.solution;
}
