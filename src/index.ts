export { sameIssue } from './triage/same-issue.ts';
