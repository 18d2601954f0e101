CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    parent INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    kind TEXT NOT NULL,
    turn INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time INTEGER NOT NULL,
    speaker TEXT,
    target INTEGER,
    body TEXT NOT NULL
);
CREATE INDEX nodes_by_speaker ON nodes (speaker, depth) WHERE speaker IS NOT NULL;
CREATE INDEX nodes_by_target ON nodes (target) WHERE target IS NOT NULL;
CREATE INDEX nodes_that_start_runs ON nodes (id) WHERE parent != id - 1;

CREATE TABLE changes (
    node INTEGER NOT NULL,
    position INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    key TEXT NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (node, position)
) WITHOUT ROWID;
CREATE INDEX changes_by_key ON changes (key, depth);

CREATE TABLE memories (
    version INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    node INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX memories_by_id ON memories (id);
CREATE INDEX memories_by_node ON memories (node);

CREATE TABLE memory_terms (
    term TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (term, version)
) WITHOUT ROWID;

CREATE TABLE branch (depth INTEGER PRIMARY KEY, node INTEGER NOT NULL);
CREATE TABLE steps (position INTEGER PRIMARY KEY, node INTEGER NOT NULL);
CREATE TABLE marks (name TEXT PRIMARY KEY, node INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE session (position INTEGER NOT NULL, draft TEXT NOT NULL);
