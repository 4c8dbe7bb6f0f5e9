export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f6, #101413); --card: light-dark(#fff, #181e1d);
  --sunk: light-dark(#f0f3f2, #212927); --line: light-dark(#dde2e0, #2e3836);
  --edge: light-dark(#8b9693, #66736f); --text: light-dark(#18211f, #e6ecea);
  --soft: light-dark(#586561, #9daba7); --accent: light-dark(#0f766e, #5ed4c4);
  --good: light-dark(#166534, #7fdc9c); --warn: light-dark(#8a4b00, #f2bd62);
  --bad: light-dark(#b3261e, #ff9d94);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; margin: 0; min-width: 0 }
[hidden] { display: none !important }
body { font: 15px/1.5 system-ui, sans-serif; background: var(--page); color: var(--text); overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25; letter-spacing: -.02em }
h2, legend { font-size: 1rem; font-weight: 650 }
h3, th { font-size: .75rem; font-weight: 600; letter-spacing: .04em; text-transform: uppercase; color: var(--soft) }
a { color: var(--accent); text-underline-offset: .3em; text-decoration-skip-ink: none; text-decoration-thickness: 1px }
code, pre, .ref, .name, .chips { font: .875em/1.5 var(--mono) }
.name { font-weight: 700; font-size: .95em }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
h1:focus-visible { outline: none }
.hint, .lead, .tokens, .clamp { color: var(--soft) }
.hint, .tokens { font-size: .85rem; font-weight: 400 }
.lead { margin-top: .35rem }
.words { white-space: pre-wrap }
.clamp { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; min-width: 12rem }

.top { background: var(--card); border-bottom: 1px solid var(--line); padding: 0 max(1rem, 50% - 36rem); gap: 0 2rem; align-items: center }
.top form { align-items: center; margin: .5rem 0 }
.top button, .small button { padding: .15rem .6rem; min-height: 0; font-size: .85rem }
.brand { display: flex; gap: .5rem; align-items: center; font-weight: 700 }
.brand img { width: 24px; height: 24px }
nav { display: flex; gap: 1.25rem; flex: 1 0 auto }
nav a { padding: .9rem 0; color: var(--soft); font-weight: 550; text-decoration: none }
nav a:hover, nav [aria-current=page] { color: var(--text) }
nav [aria-current=page] { box-shadow: 0 -2px var(--accent) inset }
main { display: grid; gap: 1.25rem; max-width: 74rem; margin: auto; padding: 1.75rem 1rem 5rem }
#door { max-width: 28rem; padding-top: 14vh }
#door .card { padding: 2rem; gap: 1rem }
#notice { position: fixed; inset: auto 1rem 1rem; width: fit-content; margin: auto; border-radius: 8px; background: var(--text); color: var(--page); pointer-events: none }
#notice:not(:empty) { padding: .6rem 1rem }

header, .heading, .row { display: flex; flex-wrap: wrap; gap: .5rem .75rem; align-items: end }
header, .heading { justify-content: space-between }
header { align-items: baseline }
.stack, .card, fieldset, .result, .if-on, .plain { display: grid; gap: .75rem; align-content: start }
.card, fieldset, .table, .empty { background: var(--card); border: 1px solid var(--line); border-radius: 10px }
.card, fieldset { padding: 1.1rem 1.25rem }
.card > :is(button, .button), .result > button { justify-self: start }
.card .table { border: 0; margin: 0 -1rem }
legend { float: left; padding: 0 }
.pair, .editor { display: grid; gap: 1.25rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 18rem), 1fr)) }
.editor { align-items: start }
.empty { padding: 2.5rem; text-align: center; color: var(--soft); border-style: dashed }
.result:empty { position: absolute }
.plain, .chips { list-style: none; padding: 0 }
ol { padding-left: 1.25rem; display: grid; gap: .4rem }
@media (min-width: 56rem) {
  .editor { grid-template-columns: 3fr 2fr }
  .side { position: sticky; top: 1rem }
}
@media (max-width: 34rem) {
  nav { order: 1; flex-basis: 100% }
  .top .hint { max-width: 6rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
}

label { display: grid; gap: .25rem; align-content: start; font-size: .85rem; font-weight: 550 }
input, textarea, select, button, .button { font: 400 .95rem/1.4 system-ui, sans-serif; color: var(--text); background: var(--card); border: 1px solid var(--edge); border-radius: 7px; padding: .42rem .65rem; min-height: 2.3rem; max-width: 100% }
textarea { field-sizing: content; width: 100%; max-height: 24rem; resize: vertical }
textarea:is([name=description], [name=instructions], [name=callers], [name=scopes], [name=others]) { min-height: 4rem }
textarea[name=others] { font: .85rem/1.5 var(--mono) }
::placeholder { color: var(--soft) }
button, .button { display: inline-block; padding-inline: .95rem; font-weight: 550; cursor: pointer; text-decoration: none; white-space: nowrap }
:is(button, .button):hover { filter: brightness(.95) }
.primary { background: var(--accent); border-color: var(--accent); color: var(--card) }
.danger { background: var(--bad); border-color: var(--bad); color: var(--card) }
[aria-busy] button { opacity: .6; cursor: progress }
.tick { display: flex; gap: .55rem; align-items: center; font-size: 1rem; font-weight: 400; cursor: pointer }
.tick input { flex: none; min-height: 0; width: 1.05rem; height: 1.05rem; accent-color: var(--accent) }
.ticks { columns: 14rem }
.ticks .tick { padding: .17rem 0; break-inside: avoid }
.argument { display: grid; gap: .5rem }
.argument:not(:last-child) { padding-bottom: .9rem; border-bottom: 1px solid var(--line) }
.if-on, .if-off { margin-left: 1.6rem }
.if-on { grid-template-columns: 1fr 2fr }
.if-on.row { display: flex }
.if-on:has([value=""]:checked) label:has([type=number]) { display: none }
.argument:has(.tick :checked) .if-off, .argument:not(:has(.tick :checked)) .if-on { display: none }
summary { color: var(--soft); font-size: .85rem; cursor: pointer; width: fit-content }
details[open] > summary { margin-bottom: .5rem }

.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse }
th, td { padding: .65rem 1rem; text-align: left; vertical-align: baseline }
th { white-space: nowrap }
td { border-top: 1px solid var(--line) }
.changes table { table-layout: fixed }
.changes th:first-child { width: 24% }
@media (max-width: 40rem) {
  thead { display: none }
  tr { display: grid; gap: .2rem; padding: .7rem 1rem }
  tr + tr { border-top: 1px solid var(--line) }
  td { padding: 0; border: 0 }
  td:empty { display: none }
  td + td { position: relative; padding-left: 6rem }
  td + td::before { content: attr(data-label); position: absolute; left: 0; font-size: .85rem; line-height: 1.5rem; color: var(--soft) }
  .changes td:first-child { font-weight: 600 }
}
pre { padding: .75rem; max-height: 24rem; overflow: auto; white-space: pre-wrap; background: var(--sunk); border-radius: 7px }
.badge, .note, .changes :is(ins, del) { background: color-mix(in srgb, var(--tone, var(--soft)) 11%, var(--card)) }
.badge { display: inline-block; margin-right: .3rem; padding: 0 .55rem; border-radius: 1rem; font-size: .78rem; font-weight: 550; color: var(--tone, var(--soft)) }
.note { padding: .6rem .85rem; border-left: 3px solid var(--tone, var(--soft)); border-radius: 6px; font-size: .92rem }
.good, ins, [data-kind=live], [data-kind=added] { --tone: var(--good) }
.warning, [data-kind=pending], [data-kind=private], [data-kind=untrusted], [data-kind=changed] { --tone: var(--warn) }
.error, del, [data-kind=write], [data-kind=egress], [data-kind=rejected], [data-kind=removed] { --tone: var(--bad) }
.changes :is(ins, del) { color: var(--tone); border-radius: 3px; text-decoration: none; padding: .1em 0 }
.chips { display: flex; flex-wrap: wrap; gap: .3rem }
.chips li { padding: .1rem .5rem; border-radius: 5px; background: color-mix(in srgb, var(--accent) 13%, var(--card)) }
.chips li:has(del) { background: var(--sunk); color: var(--soft) }

.graph { overflow-x: auto; justify-content: safe center; grid-template-columns: max-content }
.graph path { fill: none; stroke: var(--edge) }
.graph rect { fill: var(--card); stroke: var(--edge) }
.graph :is(.operation, .upstream) rect { fill: var(--sunk) }
.graph :is(.agent, .chosen) rect { fill: color-mix(in srgb, var(--accent) 13%, var(--card)); stroke: var(--accent) }
.graph .affected rect { fill: color-mix(in srgb, var(--warn) 11%, var(--card)); stroke: var(--warn) }
.graph :is(.chosen, a:hover) rect { stroke-width: 2.5 }
.graph a { text-decoration: none }
.graph text { font: 11.5px var(--mono); fill: var(--text) }
.graph .kind { font: 11px system-ui, sans-serif; fill: var(--soft) }
`;
