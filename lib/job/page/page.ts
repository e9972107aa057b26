import type { Report } from '../report.ts';

export function renderPage(report: Report): string {
  return `<!doctype html><title>graphdrop</title><h1>${report.status}</h1>`;
}
