-- A tool version: a deployed mask's contract, or a spec over other versions.
CREATE TABLE versions (
  ref TEXT PRIMARY KEY, -- id@version
  definition TEXT NOT NULL,
  contract TEXT NOT NULL,
  pack TEXT,
  author TEXT NOT NULL,
  created_at TEXT NOT NULL
);

-- An agent's live toolset is its highest revision that has a live_at.
CREATE TABLE revisions (
  agent TEXT NOT NULL,
  number INTEGER NOT NULL,
  parent INTEGER NOT NULL, -- the live revision that its author started from, or 0
  toolset TEXT NOT NULL,
  definitions TEXT NOT NULL, -- every version that it needs, so that a gateway reads one row
  digest TEXT NOT NULL,
  author TEXT NOT NULL,
  note TEXT NOT NULL,
  created_at TEXT NOT NULL,
  approver TEXT,
  live_at TEXT,
  rejected_by TEXT,
  PRIMARY KEY (agent, number)
);

CREATE INDEX live_revisions ON revisions (agent, number) WHERE live_at IS NOT NULL;
