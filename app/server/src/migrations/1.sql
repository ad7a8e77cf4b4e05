CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    address TEXT NOT NULL UNIQUE,
    -- study.json of the study file
    definition TEXT NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE clips (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name TEXT NOT NULL,
    flac BLOB NOT NULL,
    UNIQUE (study, name)
) STRICT;

CREATE TABLE listeners (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- Made by the listener's browser, and known to nobody else.
    token TEXT NOT NULL,
    -- JSON: the group, and how the headphone check went
    about TEXT NOT NULL,
    PRIMARY KEY (study, number),
    UNIQUE (study, token)
) STRICT, WITHOUT ROWID;

CREATE TABLE answers (
    study INTEGER NOT NULL,
    listener INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    -- JSON: the clips in the order shown, and their scores
    answer TEXT NOT NULL,
    PRIMARY KEY (study, listener, trial),
    FOREIGN KEY (study, listener) REFERENCES listeners ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
