CREATE TABLE catalog_classes (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name TEXT NOT NULL,
  PRIMARY KEY (name, node_id)) WITHOUT ROWID;
INSERT INTO "catalog_classes" VALUES(1,'base');
INSERT INTO "catalog_classes" VALUES(1,'main');
INSERT INTO "catalog_classes" VALUES(1,'role::web');
INSERT INTO "catalog_classes" VALUES(1,'settings');
INSERT INTO "catalog_classes" VALUES(5,'base');
INSERT INTO "catalog_classes" VALUES(5,'main');
INSERT INTO "catalog_classes" VALUES(5,'role::db');
INSERT INTO "catalog_classes" VALUES(5,'settings');
INSERT INTO "catalog_classes" VALUES(9,'base');
INSERT INTO "catalog_classes" VALUES(9,'main');
INSERT INTO "catalog_classes" VALUES(9,'role::web');
INSERT INTO "catalog_classes" VALUES(9,'settings');
CREATE TABLE catalog_resources (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  resource_id BIGINT NOT NULL,
  PRIMARY KEY (node_id, resource_id)) WITHOUT ROWID;
INSERT INTO "catalog_resources" VALUES(1,1);
INSERT INTO "catalog_resources" VALUES(1,2);
INSERT INTO "catalog_resources" VALUES(1,3);
INSERT INTO "catalog_resources" VALUES(1,4);
INSERT INTO "catalog_resources" VALUES(5,4);
INSERT INTO "catalog_resources" VALUES(9,4);
INSERT INTO "catalog_resources" VALUES(1,5);
INSERT INTO "catalog_resources" VALUES(1,6);
INSERT INTO "catalog_resources" VALUES(5,6);
INSERT INTO "catalog_resources" VALUES(9,6);
INSERT INTO "catalog_resources" VALUES(1,7);
INSERT INTO "catalog_resources" VALUES(1,8);
INSERT INTO "catalog_resources" VALUES(5,8);
INSERT INTO "catalog_resources" VALUES(9,8);
INSERT INTO "catalog_resources" VALUES(1,9);
INSERT INTO "catalog_resources" VALUES(5,9);
INSERT INTO "catalog_resources" VALUES(9,9);
INSERT INTO "catalog_resources" VALUES(1,10);
INSERT INTO "catalog_resources" VALUES(5,10);
INSERT INTO "catalog_resources" VALUES(9,10);
INSERT INTO "catalog_resources" VALUES(1,11);
INSERT INTO "catalog_resources" VALUES(9,11);
INSERT INTO "catalog_resources" VALUES(1,12);
INSERT INTO "catalog_resources" VALUES(5,12);
INSERT INTO "catalog_resources" VALUES(9,12);
INSERT INTO "catalog_resources" VALUES(5,13);
INSERT INTO "catalog_resources" VALUES(5,14);
INSERT INTO "catalog_resources" VALUES(5,15);
INSERT INTO "catalog_resources" VALUES(5,16);
INSERT INTO "catalog_resources" VALUES(5,17);
INSERT INTO "catalog_resources" VALUES(5,18);
INSERT INTO "catalog_resources" VALUES(9,19);
INSERT INTO "catalog_resources" VALUES(9,20);
INSERT INTO "catalog_resources" VALUES(9,21);
INSERT INTO "catalog_resources" VALUES(9,22);
INSERT INTO "catalog_resources" VALUES(9,23);
CREATE TABLE catalogs (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  digest TEXT NOT NULL,
  layout TEXT NOT NULL);
INSERT INTO "catalogs" VALUES(1,'LlNDVwr+Kwoy9g1BdBleyXmpYaTzQD6h7Depvvjt+OY=','{"classes":["settings","base","role::web"],"code_id":"","edges":[0,1,0,2,0,3,0,4,3,5,3,6,3,7,4,9,4,11],"order":[9,10,4,8,7,12,5,6,2,3,1,11],"tags":["settings","base","web"]}');
INSERT INTO "catalogs" VALUES(5,'xab64hkZdeB4EdzxDyX4N5BA8+/CYNuURK3uSRBYMN8=','{"classes":["settings","base","role::db"],"code_id":"","edges":[0,1,0,2,0,3,0,4,3,5,3,6,3,7,4,9,4,10,4,11],"order":[9,10,4,8,15,12,17,6,16,14,13,18],"tags":["settings","base","db"]}');
INSERT INTO "catalogs" VALUES(9,'vx9Rs/DCG9Jac4OgF/3E0WzrTNUPjMAhRIFCgcMyKvg=','{"classes":["settings","base","role::web"],"code_id":"","edges":[0,1,0,2,0,3,0,4,3,5,3,6,3,7,4,9,4,11],"order":[9,10,4,8,22,12,23,6,20,21,19,11],"tags":["settings","base","web"]}');
CREATE TABLE classifications (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  inputs TEXT NOT NULL,
  classification TEXT NOT NULL);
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
INSERT INTO "events" VALUES(1,0,'failure','2024-03-01T11:00:01.000Z','Exec','reload','returns','executed_command',0,'Base','["Stage[main]","Base","Exec[reload]"]','/etc/puppet/code/manifests/site.pp',16,'notrun','["0"]','returns changed notrun to [''0'']');
INSERT INTO "events" VALUES(1,1,'skipped','2024-03-01T11:00:02.000Z','Service','ssh',NULL,NULL,0,'Base','["Stage[main]","Base","Service[ssh]"]','/etc/puppet/code/manifests/site.pp',13,NULL,NULL,NULL);
INSERT INTO "events" VALUES(2,0,'success','2024-03-01T12:00:01.000Z','File','motd','mode','mode_changed',1,'Base','["Stage[main]","Base","File[motd]"]','/etc/puppet/code/manifests/site.pp',14,'0600','0644','mode changed 0600 to 0644');
INSERT INTO "events" VALUES(2,1,'success','2024-03-01T12:00:01.250Z','File','motd','owner','owner_changed',0,'Base','["Stage[main]","Base","File[motd]"]','/etc/puppet/code/manifests/site.pp',14,'1000','0','owner changed 1000 to 0');
INSERT INTO "events" VALUES(2,2,'success','2024-03-01T12:00:02.000Z','User','www','groups','groups_changed',0,'Role::Web','["Stage[main]","Role::Web","Nginx::Site[shop]","User[www]"]','/etc/puppet/code/manifests/site.pp',13,'["a"]','["a", "b"]','groups changed [''a''] to [''a'', ''b'']');
INSERT INTO "events" VALUES(4,0,'failure','2024-03-01T17:00:01.000Z','Exec','reload','returns','executed_command',0,'Base','["Stage[main]","Base","Exec[reload]"]','/etc/puppet/code/manifests/site.pp',16,'notrun','["0"]','returns changed notrun to [''0'']');
INSERT INTO "events" VALUES(4,1,'skipped','2024-03-01T17:00:02.000Z','Service','ssh',NULL,NULL,0,'Base','["Stage[main]","Base","Service[ssh]"]','/etc/puppet/code/manifests/site.pp',13,NULL,NULL,NULL);
INSERT INTO "events" VALUES(5,0,'success','2024-03-01T18:00:01.000Z','File','motd','mode','mode_changed',1,'Base','["Stage[main]","Base","File[motd]"]','/etc/puppet/code/manifests/site.pp',14,'0600','0644','mode changed 0600 to 0644');
INSERT INTO "events" VALUES(5,1,'success','2024-03-01T18:00:01.250Z','File','motd','owner','owner_changed',0,'Base','["Stage[main]","Base","File[motd]"]','/etc/puppet/code/manifests/site.pp',14,'1000','0','owner changed 1000 to 0');
INSERT INTO "events" VALUES(5,2,'success','2024-03-01T18:00:02.000Z','User','www','groups','groups_changed',0,'Role::Web','["Stage[main]","Role::Web","Nginx::Site[shop]","User[www]"]','/etc/puppet/code/manifests/site.pp',13,'["a"]','["a", "b"]','groups changed [''a''] to [''a'', ''b'']');
CREATE TABLE facts (
  node_id BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (name, node_id));
INSERT INTO "facts" VALUES(1,'os','{"family":"Debian","name":"Debian","release":{"full":"12.1","major":"12"}}');
INSERT INTO "facts" VALUES(1,'processors','{"count":2,"models":["Atom"]}');
INSERT INTO "facts" VALUES(1,'owners','["ann","bob"]');
INSERT INTO "facts" VALUES(1,'trusted','{"authenticated":"remote","certname":"web1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"web1"}');
INSERT INTO "facts" VALUES(5,'os','{"family":"RedHat","name":"RedHat","release":{"full":"8.1","major":"8"}}');
INSERT INTO "facts" VALUES(5,'processors','{"count":16,"models":["Xeon","Xeon v2"]}');
INSERT INTO "facts" VALUES(5,'city','"Zürich"');
INSERT INTO "facts" VALUES(5,'_puppet_inventory_1','{"packages":[["zsh","5.9","apt"],["rake","13.0","gem"]]}');
INSERT INTO "facts" VALUES(5,'trusted','{"authenticated":"remote","certname":"db1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"db1"}');
INSERT INTO "facts" VALUES(9,'os','{"family":"Debian","name":"Debian","release":{"full":"10.1","major":"10"}}');
INSERT INTO "facts" VALUES(9,'processors','{"count":1,"models":["Atom"]}');
INSERT INTO "facts" VALUES(9,'trusted','{"authenticated":"remote","certname":"old1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"old1"}');
CREATE TABLE factsets (
  node_id BIGINT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
  trusted TEXT NOT NULL,
  facts TEXT NOT NULL);
INSERT INTO "factsets" VALUES(1,'{"authenticated":"remote","certname":"web1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"web1"}','{"os":{"family":"Debian","name":"Debian","release":{"major":"12","full":"12.1"}},"processors":{"count":2,"models":["Atom"]},"owners":["ann","bob"]}');
INSERT INTO "factsets" VALUES(5,'{"authenticated":"remote","certname":"db1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"db1"}','{"os":{"family":"RedHat","name":"RedHat","release":{"major":"8","full":"8.1"}},"processors":{"count":16,"models":["Xeon","Xeon v2"]},"city":"Zürich","_puppet_inventory_1":{"packages":[["zsh","5.9","apt"],["rake","13.0","gem"]]}}');
INSERT INTO "factsets" VALUES(9,'{"authenticated":"remote","certname":"old1.example.com","domain":"example.com","extensions":{},"external":{},"hostname":"old1"}','{"os":{"family":"Debian","name":"Debian","release":{"major":"10","full":"10.1"}},"processors":{"count":1,"models":["Atom"]}}');
CREATE TABLE jobs (id TEXT PRIMARY KEY, certname TEXT, extras TEXT, expires BIGINT, used BIGINT);
CREATE TABLE nodes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  certname TEXT NOT NULL UNIQUE,
  facts_timestamp TEXT,
  facts_environment TEXT,
  catalog_timestamp TEXT,
  catalog_environment TEXT, deactivated TEXT, expired TEXT, last_seen TEXT, latest_report_id BIGINT, report_timestamp TEXT, report_environment TEXT, latest_report_hash TEXT, latest_report_status TEXT, latest_report_noop BOOLEAN, latest_report_noop_pending BOOLEAN, latest_report_corrective_change BOOLEAN, latest_report_job_id TEXT, cached_catalog_status TEXT, catalog_version TEXT, catalog_uuid TEXT);
INSERT INTO "nodes" VALUES(1,'web1.example.com','2027-01-02T15:04:15.525Z','production','2027-01-02T15:04:15.526Z','production',NULL,NULL,'2027-01-02T15:04:15.539Z',2,'2024-03-01T12:00:04.500Z','production','898ec96a53a067bd2ad2a24844171a19cfb26389','changed',0,0,1,NULL,'not_used','1700000001','00000000-0000-4000-8000-000000000001');
INSERT INTO "nodes" VALUES(5,'db1.example.com','2027-01-02T15:04:15.542Z','production','2027-01-02T15:04:15.542Z','production',NULL,NULL,'2027-01-02T15:04:15.544Z',4,'2024-03-01T17:00:04.500Z','production','756e05d961724834fce25a24751475a4e1664ef1','failed',0,0,0,NULL,'on_failure','1700000004','00000000-0000-4000-8000-000000000004');
INSERT INTO "nodes" VALUES(9,'old1.example.com','2027-01-02T15:04:15.549Z','production','2027-01-02T15:04:15.550Z','production','2027-01-02T15:04:15.552Z',NULL,'2027-01-02T15:04:15.551Z',5,'2024-03-01T18:00:04.500Z','production','a3b8083b967a85e0f92efcaa7496ba5aec57d281','changed',0,0,1,NULL,'not_used','1700000006','00000000-0000-4000-8000-000000000006');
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
INSERT INTO "reports" VALUES(1,1,'877ac658a39bfecd02ed76c07813cce1a516279a','2027-01-02T15:04:15.538Z','2027-01-02T15:04:15.538Z','2024-03-01T11:00:00.000Z','2024-03-01T11:00:04.500Z','production','failed',0,0,0,'7.23.0',12,'1700000001','00000000-0000-4000-8000-000000000101','00000000-0000-4000-8000-000000000001',NULL,NULL,'on_failure','puppet.example.com','[{"category":"time","name":"total","value":4.5},{"category":"resources","name":"total","value":3}]','[{"file":null,"level":"notice","line":null,"message":"Applied catalog","source":"Puppet","tags":["notice"],"time":"2024-03-01T11:00:03.000Z"}]');
INSERT INTO "reports" VALUES(2,1,'898ec96a53a067bd2ad2a24844171a19cfb26389','2027-01-02T15:04:15.541Z','2027-01-02T15:04:15.539Z','2024-03-01T12:00:00.000Z','2024-03-01T12:00:04.500Z','production','changed',0,0,1,'7.23.0',12,'1700000002','00000000-0000-4000-8000-000000000102','00000000-0000-4000-8000-000000000002',NULL,NULL,'not_used','puppet.example.com','[{"category":"time","name":"total","value":4.5},{"category":"resources","name":"total","value":3}]','[{"file":null,"level":"notice","line":null,"message":"Applied catalog","source":"Puppet","tags":["notice"],"time":"2024-03-01T12:00:03.000Z"}]');
INSERT INTO "reports" VALUES(3,5,'54bc39dc44e8a9d97f0b265d086a144dd556a114','2027-01-02T15:04:15.544Z','2027-01-02T15:04:15.543Z','2024-03-01T16:00:00.000Z','2024-03-01T16:00:04.500Z','production','unchanged',0,0,0,'7.23.0',12,'1700000006','00000000-0000-4000-8000-000000000106','00000000-0000-4000-8000-000000000006',NULL,NULL,'not_used','puppet.example.com','[{"category":"time","name":"total","value":4.5},{"category":"resources","name":"total","value":1}]','[{"file":null,"level":"notice","line":null,"message":"Applied catalog","source":"Puppet","tags":["notice"],"time":"2024-03-01T16:00:03.000Z"}]');
INSERT INTO "reports" VALUES(4,5,'756e05d961724834fce25a24751475a4e1664ef1','2027-01-02T15:04:15.549Z','2027-01-02T15:04:15.544Z','2024-03-01T17:00:00.000Z','2024-03-01T17:00:04.500Z','production','failed',0,0,0,'7.23.0',12,'1700000007','00000000-0000-4000-8000-000000000107','00000000-0000-4000-8000-000000000007',NULL,NULL,'on_failure','puppet.example.com','[{"category":"time","name":"total","value":4.5},{"category":"resources","name":"total","value":3}]','[{"file":null,"level":"notice","line":null,"message":"Applied catalog","source":"Puppet","tags":["notice"],"time":"2024-03-01T17:00:03.000Z"}]');
INSERT INTO "reports" VALUES(5,9,'a3b8083b967a85e0f92efcaa7496ba5aec57d281','2027-01-02T15:04:15.551Z','2027-01-02T15:04:15.551Z','2024-03-01T18:00:00.000Z','2024-03-01T18:00:04.500Z','production','changed',0,0,1,'7.23.0',12,'1700000008','00000000-0000-4000-8000-000000000108','00000000-0000-4000-8000-000000000008',NULL,NULL,'not_used','puppet.example.com','[{"category":"time","name":"total","value":4.5},{"category":"resources","name":"total","value":3}]','[{"file":null,"level":"notice","line":null,"message":"Applied catalog","source":"Puppet","tags":["notice"],"time":"2024-03-01T18:00:03.000Z"}]');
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
INSERT INTO "resources" VALUES(1,'+35KsFh1CzHp6wfDKfcylGlBl3l/UufK','Haproxy::Balancermember','web1.example.com',1,'ffd6391a4bcd98bffcf799fea5a0236e1b6a99ce','/etc/puppet/code/manifests/site.pp',21,'["haproxy::balancermember","haproxy","balancermember","web"]','{"listening_service":"shop","options":"check","ports":"80"}','{"title":"web1.example.com","parameters":{"listening_service":"shop","ports":"80","options":"check"},"withheld":[]}');
INSERT INTO "resources" VALUES(2,'1S1QvTfXv1df0vBosRT00W7wuaIAZ6v+','Sshkey','web1.example.com',1,'20f28f18667ba407ca49ffb975da25c3a5f64bcd','/etc/puppet/code/manifests/site.pp',13,'["sshkey","base","production"]','{"host_aliases":["web1","10.0.0.1"],"key":"AAAA1","type":"ssh-ed25519"}','{"title":"web1.example.com","parameters":{"key":"AAAA1","type":"ssh-ed25519","host_aliases":["web1","10.0.0.1"]},"withheld":[]}');
INSERT INTO "resources" VALUES(3,'4MAarBpNf7yzR9SywmLqBTB2f4tc2gmN','Nginx::Site','shop',0,'7c77f161112d8266f12feb1aca2b1513425ab93b','/etc/puppet/code/manifests/site.pp',20,'["nginx::site","nginx","site","web"]','{"options":{"gzip":"on","log.level":"warn","paths":["/a","/b"],"workers":2},"port":80,"ratio":0.08,"ssl":false}',NULL);
INSERT INTO "resources" VALUES(4,'6GkvRTGwuhcntp+IaRnZnNxU35fTXTtt','Class','Main',0,'15b89715771c817ffc5cd4162cd8757c169e1e8c',NULL,NULL,'["class"]','{"alias":["main"],"name":"main"}',NULL);
INSERT INTO "resources" VALUES(5,'A+G8SlpGYOhPfMd/Zysz9Zxpdj2wos1N','File','motd',0,'a02753e5834d73d909639d6c948d900150649f64','/etc/puppet/code/manifests/site.pp',11,'["file","base"]','{"alias":["/etc/motd"],"content":"Välkommen till web1.example.com\n","mode":"0644","path":"/etc/motd"}',NULL);
INSERT INTO "resources" VALUES(6,'ML17qbNRG7MsUc4h0xgnrKW/d13VRXA6','Service','ssh',0,'0ae230d33381e496460c89dda1afae6e1e8cff4a','/etc/puppet/code/manifests/site.pp',12,'["service","base","ssh"]','{"enable":true,"ensure":"running","require":["File[/etc/motd]","Package[openssh]"],"subscribe":"File[motd]"}',NULL);
INSERT INTO "resources" VALUES(7,'Z+sFbar1ZXVcAAdV6RLG2nbwAOZE6gsi','Class','Role::Web',0,'81cf68f34182ad3a3ea0de50bb5cf95ad7bd2388','/etc/puppet/code/manifests/site.pp',3,'["class","role","role::web","web"]','{"weight":5}',NULL);
INSERT INTO "resources" VALUES(8,'aI9Cr9uFmB0pjCdTuX0vcr3/hfjXbhHp','Class','Base',0,'e0b314f465b5e7343bc1baae574322809a46dd3c','/etc/puppet/code/manifests/site.pp',2,'["class","base"]','{"servers":["ntp1","ntp2"]}',NULL);
INSERT INTO "resources" VALUES(9,'by2yyATpK5VHk0LAVQsLPUP9700fYmWj','Stage','main',0,'ee35c6ae4fbe4c8c7c39b608ca2bde8c45b9ce28',NULL,NULL,'["stage"]','{}',NULL);
INSERT INTO "resources" VALUES(10,'lIhn4vbwaA1W84ivgXRqjgXjXY8T5++e','Class','Settings',0,'3fa48ecbd844cdfa4b6e5c5c699dfc8c9b452838',NULL,NULL,'["class","settings"]','{}',NULL);
INSERT INTO "resources" VALUES(11,'tNpvRToU17RpLlibE9ZGFJtQE0Ain/WH','Exec','reload',0,'2ce5d78cf26b72cf17ae99d0e6adce807e878fd0','/etc/puppet/code/manifests/site.pp',22,'["exec","web"]','{"alias":["hup"],"command":"/bin/kill -HUP 1","notify":"Service[ssh]","refreshonly":true,"tag":["alpha","zeta"]}',NULL);
INSERT INTO "resources" VALUES(12,'vsJpQu/vLV2oQREkugy7JzRLiNrJNeAb','Package','openssh',0,'47cd74d654b7d5b42047a060df62d9fcd983db48','/etc/puppet/code/manifests/site.pp',10,'["package","base"]','{"ensure":"installed","name":"openssh-server"}',NULL);
INSERT INTO "resources" VALUES(13,'BIeczUynKog/GPEf3Mu7GuIqFFhn56ZM','Notify','it''s 100% "done"_\',0,'3939423c27c2dc0533c03f6717628846393c6007','/etc/puppet/code/manifests/site.pp',31,'["notify","db"]','{"before":"User[postgres]","message":"a\tb"}',NULL);
INSERT INTO "resources" VALUES(14,'F9SZvbGGlCaSEEFQWfLSbDwuw/KUPeTG','User','postgres',0,'ae9a7e7299c8a52454cf1643cf27e554ae1fd28f','/etc/puppet/code/manifests/site.pp',30,'["user","db"]','{"ensure":"present","groups":[],"uid":5432}',NULL);
INSERT INTO "resources" VALUES(15,'I6bRWdnfTsyGz/X/WnWCNyDv5GFUlxxZ','Class','Role::Db',0,'c0ef7601fba71810406360a34cd683be56432065','/etc/puppet/code/manifests/site.pp',3,'["class","role","role::db","db"]','{"weight":20}',NULL);
INSERT INTO "resources" VALUES(16,'JsQOiAqvkTETzj7eaK30+iW4LTG6Ry1U','Sshkey','db1.example.com',1,'ec1fd30b4a19ac5534c3d97e1daf5b0cd7b6d891','/etc/puppet/code/manifests/site.pp',13,'["sshkey","base","production"]','{"host_aliases":["db1","10.0.0.4"],"key":"AAAA4","type":"ssh-ed25519"}','{"title":"db1.example.com","parameters":{"key":"AAAA4","type":"ssh-ed25519","host_aliases":["db1","10.0.0.4"]},"withheld":[]}');
INSERT INTO "resources" VALUES(17,'PI4kctuL/nxUo8fo02a3phDy8bY0cYoS','File','motd',0,'a453633d9b52efcc6922c8861a726b54c8de464a','/etc/puppet/code/manifests/site.pp',11,'["file","base"]','{"alias":["/etc/motd"],"content":"Välkommen till db1.example.com\n","mode":"0644","path":"/etc/motd"}',NULL);
INSERT INTO "resources" VALUES(18,'QglTxzbkNjQIYGcrRw9vVa4UGzyxKjUp','File','/srv/db/',0,'21fb68e6dc153f88b84e61725e52da836eced97e','/etc/puppet/code/manifests/site.pp',32,'["file","db"]','{"alias":["/srv/db"],"ensure":"directory","owner":5432,"path":"/srv/db"}',NULL);
INSERT INTO "resources" VALUES(19,'1RpjTh4E6N+gBLtt3BDfUj+aM6fK8hcM','Haproxy::Balancermember','old1.example.com',1,'28c599424f98c96f816e18df8e77b7041601bf61','/etc/puppet/code/manifests/site.pp',21,'["haproxy::balancermember","haproxy","balancermember","web"]','{"listening_service":"shop","options":"check","ports":"81"}','{"title":"old1.example.com","parameters":{"listening_service":"shop","ports":"81","options":"check"},"withheld":[]}');
INSERT INTO "resources" VALUES(20,'6bUN53wsWB/pAvBvbqrhZYQ2dZr88tL6','Sshkey','old1.example.com',1,'8d77659b7d047e6b7da36c757bb26fe104f4d6bd','/etc/puppet/code/manifests/site.pp',13,'["sshkey","base","production"]','{"host_aliases":["old1","10.0.0.6"],"key":"AAAA6","type":"ssh-ed25519"}','{"title":"old1.example.com","parameters":{"key":"AAAA6","type":"ssh-ed25519","host_aliases":["old1","10.0.0.6"]},"withheld":[]}');
INSERT INTO "resources" VALUES(21,'FThpof7jyLeN+BRV7wGe5K39i+pxPwQR','Nginx::Site','shop',0,'0db465fe4f526aa268a32949d0e53470bb03fc89','/etc/puppet/code/manifests/site.pp',20,'["nginx::site","nginx","site","web"]','{"options":{"gzip":"on","log.level":"warn","paths":["/a","/b"],"workers":2},"port":81,"ratio":0.081,"ssl":false}',NULL);
INSERT INTO "resources" VALUES(22,'cxrG2L0544v9MKn8t9osCgKt4jEG3/aG','Class','Role::Web',0,'34e15491b0fbeee876b92c031b2920483f791bcb','/etc/puppet/code/manifests/site.pp',3,'["class","role","role::web","web"]','{"weight":30}',NULL);
INSERT INTO "resources" VALUES(23,'gpMdZRwaPzrhaUBj3nMTtWyh7bObqvuG','File','motd',0,'d47ff476b61d9c0b0c133d0179e2511ddd9d43ca','/etc/puppet/code/manifests/site.pp',11,'["file","base"]','{"alias":["/etc/motd"],"content":"Välkommen till old1.example.com\n","mode":"0644","path":"/etc/motd"}',NULL);
CREATE TABLE servers (name TEXT PRIMARY KEY);
CREATE TABLE shared_values (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE store_version (version INTEGER NOT NULL);
INSERT INTO "store_version" VALUES(2);
CREATE INDEX facts_by_node ON facts (node_id);
CREATE INDEX catalog_classes_by_node ON catalog_classes (node_id);
CREATE INDEX resources_by_type ON resources (type, title);
CREATE INDEX resources_exported ON resources (type) WHERE exported;
CREATE INDEX catalog_resources_by_resource ON catalog_resources (resource_id, node_id);
CREATE INDEX reports_by_node ON reports (node_id, producer_timestamp);
CREATE INDEX reports_by_age ON reports (producer_timestamp);
CREATE INDEX events_by_status ON events (status);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('nodes',11);
INSERT INTO "sqlite_sequence" VALUES('resources',23);
INSERT INTO "sqlite_sequence" VALUES('reports',5);
