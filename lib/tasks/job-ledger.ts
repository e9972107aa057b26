import type { JobState } from '../job/state.ts';
import { resultsOf } from '../job/steps.ts';
import type { Results, Task, TaskKind } from '../job/task.ts';
import type { Ledger, LedgerItem } from './host.ts';

const STATE = 'state';

/** One job's items in the ledger. */
export class JobLedger {
  readonly #ledger: Ledger;
  readonly #job: string;
  readonly #tasks: string;

  constructor(ledger: Ledger, job: string) {
    this.#ledger = ledger;
    this.#job = `job/${job}`;
    this.#tasks = `job/${job}/tasks`;
  }

  async state(): Promise<LedgerItem<JobState>> {
    const item = await this.#ledger.get<JobState>(this.#job, STATE);
    if (item === undefined) throw new Error(`the ledger has no ${this.#job}`);
    return item;
  }

  putState(state: JobState, version: number): Promise<boolean> {
    return this.#ledger.put(this.#job, STATE, state, version);
  }

  task<K extends TaskKind>(id: string): Promise<LedgerItem<Task<K>> | undefined> {
    return this.#ledger.get(this.#tasks, id);
  }

  putTask(task: Task, version: number): Promise<boolean> {
    return this.#ledger.put(this.#tasks, task.id, task, version);
  }

  allTasks(): Promise<LedgerItem<Task>[]> {
    return this.#ledger.list(this.#tasks);
  }

  async tasksOf<K extends TaskKind>(step: string): Promise<Task<K>[]> {
    return (await this.#ledger.list<Task<K>>(this.#tasks, `${step}/`)).map(({ value }) => value);
  }

  async resultsOf<K extends TaskKind>(step: string): Promise<Results[K][]> {
    return resultsOf(await this.tasksOf<K>(step));
  }
}
