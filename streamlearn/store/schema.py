"""The journal's tables, format by format. docs/state.md says what they hold."""

from streamlearn.wording import Facts

APPLICATION = int.from_bytes(b"SLRN")

FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION};
CREATE TABLE about (id TEXT NOT NULL, settings TEXT NOT NULL);
CREATE TABLE head (version INTEGER, count INTEGER, items INTEGER, status TEXT);
CREATE TABLE items (stop INTEGER PRIMARY KEY, arrivals BLOB NOT NULL, items BLOB NOT NULL);
CREATE TABLE events (id INTEGER PRIMARY KEY, version INTEGER NOT NULL, lines BLOB NOT NULL);
CREATE INDEX events_by_version ON events (version);
CREATE TABLE notes (id INTEGER PRIMARY KEY, topic TEXT NOT NULL, value BLOB NOT NULL);
CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT UNIQUE NOT NULL, position INTEGER);
INSERT INTO head VALUES (0, 0, 0, '{{}}');
"""
# What it adds to the first, for a new journal and an upgrade alike.
FORMAT_2 = """
CREATE TABLE repeats (item INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE entries (topic TEXT, key, value BLOB NOT NULL, PRIMARY KEY (topic, key));
CREATE TABLE runs (id INTEGER PRIMARY KEY, name TEXT UNIQUE NOT NULL, commits INTEGER NOT NULL);
ALTER TABLE streams ADD COLUMN checksums BLOB NOT NULL DEFAULT x'90';
PRAGMA user_version = 2;
"""


def settings_of_format_1(settings: Facts) -> Facts:
    """The remembered settings with the learner's name, which that format did not store."""
    chosen = {"trees": "table", "open_classes": "templates", "caution": "cautious"}
    name = next((name for key, name in chosen.items() if settings.get(key)), "substitution")
    if name == "templates" and settings.get("tokens") == "log":
        return {"learner": "logs", **settings, "caution": 0}
    return {"learner": name, **settings}
