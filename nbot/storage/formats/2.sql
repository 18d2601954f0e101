CREATE TABLE annotations (
    kind TEXT NOT NULL,
    depth INTEGER NOT NULL,
    node INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (kind, depth, node)
) WITHOUT ROWID;

CREATE INDEX messages_by_number ON nodes (number) WHERE kind = 'message';

CREATE VIRTUAL TABLE line_index USING fts5 (
    words,
    dated,
    content = '',
    tokenize = 'porter unicode61 remove_diacritics 2'
);
