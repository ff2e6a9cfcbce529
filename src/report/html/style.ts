/** A tone's class sets `--tone` for text and `--tint` for what lies behind it. */
export const STYLE = `
:root {
  --page: #f6f7f9; --card: #ffffff; --sunken: #f7f8fa; --edge: #dcdfe5; --text: #1b2029; --soft: #535c6b;
  --good: #11662f; --good-tint: #e2f5e7; --bad: #b0182a; --bad-tint: #fde9ea; --warn: #854700; --warn-tint: #fff1d9;
  --info: #1553b0; --info-tint: #e6effd; --quiet: #4c5563; --quiet-tint: #eceef2;
  --mono: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171b22; --sunken: #12151b; --edge: #2d333e; --text: #e4e8ee; --soft: #a3adbc;
    --good: #6fd68e; --good-tint: #13291c; --bad: #ff959b; --bad-tint: #37191e; --warn: #f2bb62; --warn-tint: #322612;
    --info: #8bb9ff; --info-tint: #16263f; --quiet: #b3bcc9; --quiet-tint: #252b35;
  }
}
.good { --tone: var(--good); --tint: var(--good-tint); }
.bad { --tone: var(--bad); --tint: var(--bad-tint); }
.warn { --tone: var(--warn); --tint: var(--warn-tint); }
.info { --tone: var(--info); --tint: var(--info-tint); }
.quiet { --tone: var(--quiet); --tint: var(--quiet-tint); }

* { box-sizing: border-box; min-width: 0; }
html { background: var(--page); color: var(--text); font: 15px/1.5 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif; }
body { max-width: 82rem; margin: 0 auto; padding: clamp(.75rem, 3vw, 2rem); overflow-wrap: anywhere; }
h1, h2, h3, p, ol, ul, dl, dd, pre { margin: 0; padding: 0; }
ol, ul { list-style: none; }
h2 { margin: 2rem 0 .7rem; font-size: 1.15rem; }
h3 { font-size: 1rem; font-weight: 600; }
a { color: inherit; text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--info); outline-offset: -2px; }
code { padding: .08em .3em; border-radius: 4px; background: var(--quiet-tint); font: .87em var(--mono); }
pre { font: .82rem/1.6 var(--mono); tab-size: 4; background: var(--sunken); }
pre code, code.place { padding: 0; background: none; }
pre code { display: block; font: inherit; }
summary { padding: .55rem 1rem; color: var(--soft); font-size: .9rem; font-weight: 600; cursor: pointer; }
footer { margin: 2.5rem 0 1rem; color: var(--soft); font-size: .85rem; text-align: center; }
.aside { color: var(--soft); font-size: .9rem; }
.amount { color: var(--soft); font-weight: 400; }
.box, .finding, .verdict { overflow: hidden; border: 1px solid var(--edge); border-radius: 10px; background: var(--card); }
.badge, .mark { display: inline-block; padding: 0 .6em; border-radius: 1em; font-size: .8rem; line-height: 1.7; }
.badge { background: var(--tint); color: var(--tone); font-weight: 600; }
.mark { border: 1px solid var(--edge); color: var(--soft); line-height: 1.55; }

.verdict { border-top: 5px solid var(--tone); }
.lead { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: center; padding: 1.25rem clamp(1rem, 2.5vw, 1.5rem); }
.lead > div { flex: 1 1 24rem; }
h1 { margin-bottom: .4rem; color: var(--tone); font-size: 2.3rem; line-height: 1.15; letter-spacing: -.02em; }
h1 span { display: block; color: var(--soft); font-size: .9rem; font-weight: 600; letter-spacing: 0; }
.goal { max-height: 9em; margin-top: .3rem; overflow: auto; white-space: pre-line; }
.tiles { display: flex; flex-wrap: wrap; gap: .5rem; }
.tiles li { padding: .5rem .8rem; border-radius: 8px; background: var(--tint); color: var(--tone); font-size: .82rem; }
.tiles b, .steps b { display: block; font-size: 1.6rem; line-height: 1.2; }
.problems { display: grid; gap: .5rem; padding: .9rem clamp(1rem, 2.5vw, 1.5rem); background: var(--tint); }
.problems code { background: var(--card); }
nav { display: flex; flex-wrap: wrap; gap: .4rem; margin-top: 1rem; font-size: .88rem; }
nav a { padding: .25rem .75rem; border: 1px solid var(--edge); border-radius: 1em; background: var(--card); }

.timeline { padding: 1rem 1rem .1rem; }
.timeline > li { position: relative; display: grid; gap: .4rem 1.5rem; align-items: start; padding: 0 0 .9rem 1.7rem; }
.timeline > li::before { content: ""; position: absolute; top: .9rem; bottom: -.5rem; left: 5px; width: 2px; background: var(--edge); }
.timeline > li:last-child::before { display: none; }
.timeline > li::after { content: ""; position: absolute; top: .35rem; left: 0; width: 12px; height: 12px; border-radius: 50%; background: var(--tone); }
.stage h3 { display: inline; margin-right: .3rem; }
.rounds { display: flex; flex-wrap: wrap; gap: .4rem; font-size: .85rem; }
.rounds li { padding: .25rem .7rem; border-left: 3px solid var(--tone); border-radius: 0 6px 6px 0; background: var(--tint); }
.rounds strong { color: var(--tone); }
.rounds span:last-child { color: var(--soft); }
.helpers { padding: .6rem 1rem; border-top: 1px solid var(--edge); }
.steps { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .6rem; }
.steps li { padding: .8rem 1rem; }

.finding { margin-bottom: .9rem; border-left: 4px solid var(--tone); }
.finding:target { outline: 2px solid var(--tone); }
.finding > header { display: flex; flex-wrap: wrap; gap: .3rem .6rem; align-items: center; padding: .55rem 1rem; border-bottom: 1px solid var(--edge); }
.id { font-weight: 700; }
.marks { margin-left: auto; }
.sides { display: grid; }
.words { padding: .85rem 1rem 1rem; }
.words h3, .words dd { white-space: pre-line; }
.words dt { margin-top: .6rem; color: var(--soft); font-size: .8rem; font-weight: 600; }
.words dd { font-size: .94rem; }
.code { padding: .7rem 0; border-top: 1px solid var(--edge); background: var(--sunken); }
.absent { padding: .85rem 1rem; color: var(--soft); font-size: .9rem; }
.line { display: grid; grid-template-columns: 3.6em 1fr; padding-right: .8rem; white-space: pre-wrap; }
.line.marked { background: var(--tint); box-shadow: inset 3px 0 var(--tone); }
.line em { color: var(--soft); }
.number { padding-right: 1em; color: var(--soft); text-align: right; white-space: nowrap; user-select: none; }
.finding > details, .question { border-top: 1px solid var(--edge); }
.question { padding: .7rem 1rem; background: var(--info-tint); }
.patch, .output { max-height: 32rem; padding: .6rem 0; overflow: auto; }
.output { padding: .6rem 1rem; white-space: pre-wrap; }
.patch code { width: max-content; min-width: 100%; }
.patch span { display: block; padding: 0 1rem; }
.patch .header { color: var(--soft); }
.patch .hunk { color: var(--info); }
.patch .added { background: var(--good-tint); color: var(--good); }
.patch .removed { background: var(--bad-tint); color: var(--bad); }
section > details > summary { padding: 0 0 .7rem; }

.rows li { padding: .55rem 1rem; }
.rows li + li { border-top: 1px solid var(--edge); }
.rows pre { margin-top: .5rem; border-radius: 6px; }
.facts { display: grid; gap: .3rem 1.5rem; padding: 1rem; }
.facts dt { color: var(--soft); }

@media (min-width: 56rem) {
  .sides { grid-template-columns: 1fr 1fr; }
  .words dl { display: grid; grid-template-columns: 7.5rem 1fr; gap: .4rem .8rem; align-items: baseline; margin-top: .6rem; }
  .words dt { margin: 0; }
  .code { border-top: 0; border-left: 1px solid var(--edge); }
  .timeline > li { grid-template-columns: 5fr 7fr; }
  .facts { grid-template-columns: max-content 1fr; }
  .facts dt { grid-column: 1; }
  .facts dd { grid-column: 2; }
}
@media print {
  nav { display: none; }
  .finding { break-inside: avoid; }
  .patch, .output, .goal { max-height: none; }
}
`;
