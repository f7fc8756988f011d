CREATE TABLE store_version (version INTEGER NOT NULL);
INSERT INTO store_version VALUES(2);
CREATE TABLE nodes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  certname TEXT NOT NULL UNIQUE,
  facts_timestamp TEXT,
  facts_environment TEXT,
  catalog_timestamp TEXT,
  catalog_environment TEXT, deactivated TEXT, expired TEXT, last_seen TEXT, latest_report_id BIGINT, report_timestamp TEXT, report_environment TEXT, latest_report_hash TEXT, latest_report_status TEXT, latest_report_noop BOOLEAN, latest_report_noop_pending BOOLEAN, latest_report_corrective_change BOOLEAN, latest_report_job_id TEXT, cached_catalog_status TEXT, catalog_version TEXT, catalog_uuid TEXT);
INSERT INTO nodes VALUES(1,'web.example.com','2024-03-01T10:00:00.000Z','production','2024-03-01T10:00:01.000Z','staging',NULL,NULL,'2024-03-01T10:00:01.000Z',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO nodes VALUES(2,'db.example.com','2024-03-02T10:00:00.000Z','production',NULL,NULL,NULL,NULL,'2024-03-02T10:00:00.000Z',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO nodes VALUES(3,'app.example.com','2024-03-03T10:00:00.000Z','production','2024-03-03T10:00:05.000Z','production',NULL,NULL,'2024-03-03T10:01:33.194Z',1,'2024-03-03T10:00:02.000Z','production','d30d9270221fc70634383d9e4fe53b2b37c66f08','changed',0,NULL,NULL,NULL,NULL,'7',NULL);
CREATE TABLE factsets (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  trusted TEXT NOT NULL,
  facts TEXT NOT NULL);
INSERT INTO factsets VALUES(1,'{"certname":"web.example.com"}','{"os":{"family":"Debian"}}');
INSERT INTO factsets VALUES(2,'{"certname":"db.example.com"}','{"os":{"family":"RedHat"},"city":"Zürich"}');
INSERT INTO factsets VALUES(3,'{"authenticated":"local","certname":"app.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"app"}','{"os":{"family":"Debian"}}');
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
INSERT INTO facts VALUES(3,'os','{"family":"Debian"}');
INSERT INTO facts VALUES(3,'trusted','{"authenticated":"local","certname":"app.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"app"}');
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
INSERT INTO catalog_classes VALUES(3,'app');
CREATE TABLE catalogs (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  digest TEXT NOT NULL,
  layout TEXT NOT NULL);
INSERT INTO catalogs VALUES(3,'h2t29lJsbP+NiN8fWQJfT1fjpiuhCSp4rnafch1aij4=','{"classes":["app"],"code_id":"","edges":[0,1],"order":[1,2],"tags":["app"]}');
CREATE TABLE resources (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  digest TEXT NOT NULL UNIQUE,
  type TEXT NOT NULL,
  title TEXT NOT NULL,
  exported BOOLEAN NOT NULL,
  resource TEXT NOT NULL,
  file TEXT,
  line BIGINT,
  tags TEXT NOT NULL,
  parameters TEXT NOT NULL,
  export TEXT);
INSERT INTO resources VALUES(1,'R4/oesqnt8SNrrpNpH8vtRCDXvG8Mjxm','Class','App',0,'fe86630c0a4ba344a83ab6a7c75203220798f270',NULL,NULL,'["class"]','{}',NULL);
INSERT INTO resources VALUES(2,'wcJIolOHYy5X1E3aeyWUbPeqzzdKKE3E','Host','app',1,'e0cae42ade7d3e5165b9a5bb8ba11191326fb095','/site.pp',3,'["host"]','{"ip":"192.0.2.1"}','{"title":"app","parameters":{"ip":"192.0.2.1"},"withheld":[]}');
CREATE TABLE catalog_resources (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  resource_id BIGINT NOT NULL,
  PRIMARY KEY (node_id, resource_id)) WITHOUT ROWID;
INSERT INTO catalog_resources VALUES(3,1);
INSERT INTO catalog_resources VALUES(3,2);
CREATE TABLE reports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  hash TEXT NOT NULL UNIQUE,
  receive_time TEXT NOT NULL,
  producer_timestamp TEXT NOT NULL,
  start_time TEXT NOT NULL,
  end_time TEXT NOT NULL,
  environment TEXT,
  status TEXT,
  noop BOOLEAN,
  noop_pending BOOLEAN,
  corrective_change BOOLEAN,
  puppet_version TEXT,
  report_format BIGINT,
  configuration_version TEXT,
  transaction_uuid TEXT,
  catalog_uuid TEXT,
  code_id TEXT,
  job_id TEXT,
  cached_catalog_status TEXT,
  producer TEXT,
  metrics TEXT NOT NULL,
  logs TEXT NOT NULL);
INSERT INTO reports VALUES(1,3,'d30d9270221fc70634383d9e4fe53b2b37c66f08','2024-03-03T10:01:33.196Z','2024-03-03T10:00:05.000Z','2024-03-03T10:00:02.000Z','2024-03-03T10:00:02.000Z','production','changed',0,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,NULL,NULL,'server.example.com','[]','[{"file":null,"level":"notice","line":null,"message":"created","source":null,"tags":[],"time":"2024-03-03T10:00:02.000Z"}]');
CREATE TABLE events (
  report_id BIGINT NOT NULL REFERENCES reports ON DELETE CASCADE,
  position BIGINT NOT NULL,
  status TEXT NOT NULL,
  timestamp TEXT NOT NULL,
  resource_type TEXT NOT NULL,
  resource_title TEXT NOT NULL,
  property TEXT,
  name TEXT,
  corrective_change BOOLEAN,
  containing_class TEXT,
  containment_path TEXT,
  file TEXT,
  line BIGINT,
  old_value TEXT,
  new_value TEXT,
  message TEXT,
  PRIMARY KEY (report_id, position));
INSERT INTO events VALUES(1,0,'success','2024-03-03T10:00:02.000Z','File','/a','mode',NULL,NULL,NULL,'[]',NULL,NULL,'0600','0644',NULL);
CREATE TABLE shared_values (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE jobs (id TEXT PRIMARY KEY, certname TEXT, extras TEXT, expires BIGINT, used BIGINT);
CREATE TABLE servers (name TEXT PRIMARY KEY);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('nodes',5);
INSERT INTO sqlite_sequence VALUES('resources',2);
INSERT INTO sqlite_sequence VALUES('reports',1);
CREATE INDEX facts_by_node ON facts (node_id);
CREATE INDEX catalog_classes_by_node ON catalog_classes (node_id);
CREATE INDEX resources_by_type ON resources (type, title);
CREATE INDEX resources_exported ON resources (type) WHERE exported;
CREATE INDEX catalog_resources_by_resource ON catalog_resources (resource_id, node_id);
CREATE INDEX reports_by_node ON reports (node_id, producer_timestamp);
CREATE INDEX reports_by_age ON reports (producer_timestamp);
CREATE INDEX events_by_status ON events (status);
