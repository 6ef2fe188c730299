BEGIN TRANSACTION;
CREATE TABLE activity (
	job TEXT NOT NULL, 
	hour INTEGER NOT NULL, 
	mentions INTEGER NOT NULL, 
	CONSTRAINT pk_activity PRIMARY KEY (job, hour)
);
INSERT INTO "activity" VALUES('news',499498,2);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE batches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	token TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	note TEXT, 
	size INTEGER NOT NULL, 
	part INTEGER NOT NULL, 
	parts INTEGER NOT NULL, 
	first_run INTEGER NOT NULL, 
	last_run INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	error TEXT, 
	created_at DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	settled_at DOUBLE, 
	host TEXT, 
	process TEXT, 
	heartbeat_at DOUBLE
);
INSERT INTO "batches" VALUES(1,'news','email','desk@example.org','cfc66719cc5d47b19155a631109b62cd','mentions',NULL,2,1,1,1,1,'waiting',1,'mail server 127.0.0.1:1: Connection refused',1.79819516315475273131e+09,1.79819517326420831677e+09,NULL,'localhost','4026531836/3538/3269.4',1.79819516315872764589e+09);
CREATE TABLE bookmarks (
	job TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_bookmarks PRIMARY KEY (job, name)
);
CREATE TABLE bundle_files (
	bundle TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	CONSTRAINT pk_bundle_files PRIMARY KEY (bundle, digest), 
	CONSTRAINT fk_bundle_files_bundle FOREIGN KEY(bundle) REFERENCES bundles (digest) ON DELETE CASCADE
);
CREATE TABLE bundle_parts (
	digest TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_bundle_parts PRIMARY KEY (digest, position)
);
CREATE TABLE bundles (
	digest TEXT NOT NULL, 
	job TEXT NOT NULL, 
	manifest BLOB NOT NULL, 
	CONSTRAINT pk_bundles PRIMARY KEY (digest)
);
CREATE TABLE copies (
	digest TEXT NOT NULL, 
	media_type TEXT NOT NULL, 
	extension TEXT NOT NULL, 
	encoding TEXT, 
	body BLOB NOT NULL, 
	CONSTRAINT pk_copies PRIMARY KEY (digest)
);
INSERT INTO "copies" VALUES('ad1f2f290c825b3511fcc6ff7b2cc548f82423dc8f39568ebb5530cbb33e843c','text/html','.html','utf-8',X'7801B3514CC94F2EA92C4855C828C9CDB1B3C94D2D495448CE482C2A4E2DB1552A2D49D3B550B2B329C92CC949B50B4B2D2EC9B4D187706C92F2532AED6C0AEC9CF28B328B15421253328FB42B64A52A942A38010552734AF56CF40B400A2ECCBFB0E362E3853D17F6295C587461C3852D40EEEC8BCD0A17675CD8AA70B1F162D3851D17365FD87D611F444329D015FA400200587E4348');
CREATE TABLE jobs (
	name TEXT NOT NULL, 
	active_run INTEGER, 
	failures INTEGER NOT NULL, 
	failure_reported BOOLEAN NOT NULL, 
	baselined BOOLEAN NOT NULL, 
	mentions INTEGER NOT NULL, 
	unread INTEGER NOT NULL, 
	CONSTRAINT pk_jobs PRIMARY KEY (name)
);
INSERT INTO "jobs" VALUES('news',NULL,0,0,1,2,2);
CREATE TABLE leader (
	id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	process TEXT NOT NULL, 
	heartbeat_at DOUBLE NOT NULL, 
	nodes TEXT NOT NULL, 
	CONSTRAINT pk_leader PRIMARY KEY (id)
);
CREATE TABLE mention_keys (
	job TEXT NOT NULL, 
	"key" BLOB NOT NULL, 
	span_start INTEGER NOT NULL, 
	span_end INTEGER NOT NULL, 
	mention_id INTEGER NOT NULL, 
	CONSTRAINT pk_mention_keys PRIMARY KEY (job, "key", span_start, span_end, mention_id)
)
 WITHOUT ROWID

;
INSERT INTO "mention_keys" VALUES('news',X'0431E7E71DEB54FFB8BC340E06CE730E',6,12,2);
INSERT INTO "mention_keys" VALUES('news',X'4851C42FB6094AAA33183A2B76EB94DE',6,12,2);
INSERT INTO "mention_keys" VALUES('news',X'7C0D5607556A3FA2DDC8B034BEE9DAB3',6,11,1);
INSERT INTO "mention_keys" VALUES('news',X'80D69F41536E0A522F0664904433FA41',6,11,1);
CREATE TABLE mentions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	found_at DOUBLE NOT NULL, 
	is_read BOOLEAN NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	page_url TEXT NOT NULL, 
	copy TEXT, 
	"left" TEXT NOT NULL, 
	"match" TEXT NOT NULL, 
	"right" TEXT NOT NULL, 
	sentence TEXT NOT NULL, 
	output TEXT, 
	search TEXT NOT NULL, 
	rule INTEGER NOT NULL, 
	block TEXT NOT NULL, 
	CONSTRAINT fk_mentions_copy FOREIGN KEY(copy) REFERENCES copies (digest)
);
INSERT INTO "mentions" VALUES(1,'news',1,1.79819516310543012615e+09,0,'http://127.0.0.1:36699/','Vesti','http://127.0.0.1:36699/','ad1f2f290c825b3511fcc6ff7b2cc548f82423dc8f39568ebb5530cbb33e843c','Boris ','Tadić',' je u Briselu.','Boris Tadić je u Briselu.',NULL,'boris tadic je u briselu
vesti
',1,'Boris Tadić je u Briselu.');
INSERT INTO "mentions" VALUES(2,'news',1,1.79819516310543012615e+09,0,'http://127.0.0.1:36699/','Vesti','http://127.0.0.1:36699/','ad1f2f290c825b3511fcc6ff7b2cc548f82423dc8f39568ebb5530cbb33e843c','Писмо ','Тадићу',' је стигло.','Писмо Тадићу је стигло.',NULL,'pismo tadicu je stiglo
vesti
',1,'Писмо Тадићу је стигло.');
CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	recipient TEXT NOT NULL, 
	mention_id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	batch_id INTEGER, 
	CONSTRAINT fk_outbox_mention_id FOREIGN KEY(mention_id) REFERENCES mentions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_outbox_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE
);
INSERT INTO "outbox" VALUES(1,'news','email','desk@example.org',1,1,1.79819516310543012615e+09,1);
INSERT INTO "outbox" VALUES(2,'news','email','desk@example.org',2,1,1.79819516310543012615e+09,1);
CREATE TABLE pages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	url_key BLOB NOT NULL, 
	url TEXT NOT NULL, 
	etag TEXT, 
	last_modified TEXT, 
	revision TEXT, 
	text_hash BLOB, 
	first_seen DOUBLE NOT NULL, 
	checked_at DOUBLE NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	failures INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	links BLOB, 
	text BLOB, 
	CONSTRAINT uq_pages_job_url_key UNIQUE (job, url_key)
);
INSERT INTO "pages" VALUES(1,'news',X'45E001FB3C26DFA91B3CF1FC222BCABC','http://127.0.0.1:36699/','"42e500b9f96a1f86ae1093d2bafd57d8"',NULL,'141501138917f139aebcc7f9',X'D300606379E0F2C6B83E33D4717586A0D3006063',1.79819516310543012615e+09,1.79819516310543012615e+09,1.79819516310543012615e+09,0,'Vesti',X'7801AB564A4ACDC92F57B252888EAD05001F470468',X'780173CA2FCA2C5608494CC93CD2AE9095AA50AAE0041448CD29D5E3BA30FFC28E8B8D17F65CD8A77061D1850D17B600B9B32F362B5C9C7161ABC2C5C68B4D17765CD87C61F7857D7A008F462605');
CREATE TABLE run_failures (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	CONSTRAINT pk_run_failures PRIMARY KEY (id), 
	CONSTRAINT fk_run_failures_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE run_files (
	id INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	suffix TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_run_files PRIMARY KEY (id)
);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	state TEXT NOT NULL, 
	ticket TEXT, 
	host TEXT NOT NULL, 
	process TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	heartbeat_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	stop_requested BOOLEAN NOT NULL, 
	pages INTEGER NOT NULL, 
	unchanged INTEGER NOT NULL, 
	skipped INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	unreadable INTEGER NOT NULL, 
	waiting INTEGER NOT NULL, 
	mentions INTEGER NOT NULL, 
	alerts INTEGER NOT NULL, 
	note TEXT
);
INSERT INTO "runs" VALUES(1,'news','done',NULL,'localhost','4026531836/3538/3269.4',1.79819516217489981648e+09,1.79819516325325059894e+09,1.79819516328299093248e+09,0,1,0,0,0,0,0,2,0,NULL);
CREATE TABLE schedule (
	job TEXT NOT NULL, 
	counted_from DOUBLE, 
	requested_at DOUBLE, 
	ticket TEXT, 
	node TEXT, 
	launched_at DOUBLE, 
	stop_requested BOOLEAN NOT NULL, 
	CONSTRAINT pk_schedule PRIMARY KEY (job)
);
CREATE TABLE sightings (
	mention_id INTEGER NOT NULL, 
	page_id INTEGER NOT NULL, 
	first_seen DOUBLE NOT NULL, 
	gone_at DOUBLE, 
	CONSTRAINT pk_sightings PRIMARY KEY (mention_id, page_id), 
	CONSTRAINT fk_sightings_mention_id FOREIGN KEY(mention_id) REFERENCES mentions (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sightings_page_id FOREIGN KEY(page_id) REFERENCES pages (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "sightings" VALUES(1,1,1.79819516310543012615e+09,NULL);
INSERT INTO "sightings" VALUES(2,1,1.79819516310543012615e+09,NULL);
CREATE INDEX ix_runs_job_id ON runs (job, id);
CREATE INDEX ix_pages_job_checked_at ON pages (job, checked_at);
CREATE INDEX ix_batches_job_created_at ON batches (job, created_at);
CREATE INDEX ix_batches_state_job ON batches (state, job);
CREATE INDEX ix_run_failures_run_id ON run_failures (run_id);
CREATE INDEX ix_mentions_job_found_at_id ON mentions (job, found_at, id);
CREATE INDEX ix_mentions_is_read_found_at_id ON mentions (is_read, found_at, id);
CREATE INDEX ix_mentions_copy ON mentions (copy);
CREATE INDEX ix_mentions_is_read_job_found_at_id ON mentions (is_read, job, found_at, id);
CREATE INDEX ix_mentions_found_at_id ON mentions (found_at, id);
CREATE INDEX ix_outbox_mention_id ON outbox (mention_id);
CREATE INDEX ix_outbox_batch_id_job ON outbox (batch_id, job);
CREATE INDEX ix_sightings_page_id ON sightings (page_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('pages',1);
INSERT INTO "sqlite_sequence" VALUES('mentions',2);
INSERT INTO "sqlite_sequence" VALUES('outbox',2);
INSERT INTO "sqlite_sequence" VALUES('batches',1);
COMMIT;
