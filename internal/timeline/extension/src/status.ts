// What the popup asks the worker, and is told.

export interface Question {
  tabId?: number;
  /** Watch again after the user cancelled it in the browser's bar. */
  resume?: boolean;
}

export interface Status {
  text: string;
  paused: boolean;
}
