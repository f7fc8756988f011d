CREATE TABLE store_version (version INTEGER NOT NULL);
INSERT INTO store_version VALUES(1);
CREATE TABLE nodes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  certname TEXT NOT NULL UNIQUE,
  facts_timestamp TEXT,
  facts_environment TEXT,
  catalog_timestamp TEXT,
  catalog_environment TEXT);
INSERT INTO nodes VALUES(1,'web.example.com','2024-03-01T10:00:00.000Z','production','2024-03-01T10:00:01.000Z','staging');
INSERT INTO nodes VALUES(2,'db.example.com','2024-03-02T10:00:00.000Z','production',NULL,NULL);
CREATE TABLE factsets (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  trusted TEXT NOT NULL,
  facts TEXT NOT NULL);
INSERT INTO factsets VALUES(1,'{"certname":"web.example.com"}','{"os":{"family":"Debian"}}');
INSERT INTO factsets VALUES(2,'{"certname":"db.example.com"}','{"os":{"family":"RedHat"},"city":"Zürich"}');
CREATE TABLE facts (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (name, node_id));
INSERT INTO facts VALUES(1,'os','{"family":"Debian"}');
INSERT INTO facts VALUES(1,'trusted','{"certname":"web.example.com"}');
INSERT INTO facts VALUES(2,'os','{"family":"RedHat"}');
INSERT INTO facts VALUES(2,'city','"Zürich"');
INSERT INTO facts VALUES(2,'trusted','{"certname":"db.example.com"}');
CREATE TABLE classifications (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  inputs TEXT NOT NULL,
  classification TEXT NOT NULL);
INSERT INTO classifications VALUES(1,'0123','{"classes":["debian"],"applications":["ntp::client"],"environment":"staging","environment_chosen":true}');
CREATE TABLE catalog_classes (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name TEXT NOT NULL,
  PRIMARY KEY (name, node_id)) WITHOUT ROWID;
INSERT INTO catalog_classes VALUES(1,'ntp::client');
CREATE INDEX facts_by_node ON facts (node_id);
CREATE INDEX catalog_classes_by_node ON catalog_classes (node_id);
