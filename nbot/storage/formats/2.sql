CREATE TABLE annotations (
    kind TEXT NOT NULL,
    depth INTEGER NOT NULL,
    node INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (kind, depth, node)
) WITHOUT ROWID;
